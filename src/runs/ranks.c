#include "runs/ranks.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "names/name_level.h"
#include "names/rank_names.h"
#include "os/parallel.h"
#include "os/paths.h"
#include "profile/launch_counters.h"
#include "runs/combine.h"
#include "runs/load.h"
#include "runs/load_folder.h"
#include "runs/members.h"
#include "store/store.h"

enum { MOST_NAMED = 8 };

struct loader {
    struct members *members;
    struct notes *excuses; /* by member: why it gave no profile */
    struct load_options options;
    bool counts_progress;
    bool has_only_libraries;
};

/* Returns true, with a note, if the failure need not fail the whole run: a rank never used its GPU, or the file is not
 * a rank. */
static bool excuse(const struct loader *loader, size_t place, const struct error *failure)
{
    struct member *member = &loader->members->list[place];
    struct notes *notes = &loader->excuses[place];
    if (failure->kind == ERROR_NO_GPU_WORK)
        notes_add(notes, NOTE_LOST_RANK, "left out %s, which has no GPU work", member->name);
    else if (failure->kind == ERROR_LOST_KERNELS)
        notes_add(notes, NOTE_LOST_RANK, "left out %s, which has launches but has lost their GPU work", member->name);
    else if (failure->kind == ERROR_OTHER_REPORT)
        notes_add(notes, NOTE_WARNING, "left out %s, which is no report of GPU work", member->name);
    else if (failure->kind == ERROR_NEEDS_CHOICE && member->is_library && !loader->has_only_libraries)
        notes_add(notes, NOTE_WARNING, "left out %s, which is a library of workloads and no rank", member->name);
    member->is_idle = notes_worst(notes) == NOTE_LOST_RANK;
    return notes->count > 0;
}

static bool load_member(void *context, size_t task, size_t worker, struct error *err)
{
    (void)worker;
    const struct loader *loader = context;
    struct member *member = &loader->members->list[task];
    const bool ok = profile_load(member->path, &loader->options, &member->profile, err);
    progress_step(loader->options.progress, loader->counts_progress);
    if (!ok)
        return excuse(loader, task, err);
    member->stated_rank = member->profile->gpus[0].rank;
    /* What follows from the launch shapes is worked out anew for the whole, and is a third of a small rank. */
    if (!profile_is_measured(member->profile))
        counters_free(&member->profile->counters);
    /* Warnings are prefixed with the title, which needs the folder: every rank's file may be called trace.json. */
    if (strchr(member->name, '/')) {
        free(member->profile->title);
        member->profile->title = string_copy(member->name);
    }
    return member->profile->title || error_no_memory(err);
}

static size_t shared_folder_length(const char *const *paths, size_t count)
{
    size_t length = count > 0 ? (size_t)(path_base_name(paths[0]) - paths[0]) : 0;
    for (size_t i = 1; i < count; i++) {
        while (length > 0 && (paths[0][length - 1] != '/' || strncmp(paths[0], paths[i], length) != 0))
            length--;
    }
    return length;
}

/* Under MPI, rocprof-compute names each workload's folder by the rank alone. */
static int64_t rank_of_path(const char *path)
{
    const int64_t number = rank_of_bare_number(path_base_name(path));
    return number != NO_VALUE && folder_has_workload(path) ? number : rank_in_name(path_base_name(path));
}

static bool load_members(const char *const *paths, const struct load_options *options, struct members *members,
                         struct error *err)
{
    struct loader loader = {members, array_new(members->count, sizeof *loader.excuses), *options,
                            progress_hold(options->progress, "Reading ranks", members->count), true};
    const size_t shared = shared_folder_length(paths, members->count);
    loader.options.nodes = NULL;
    for (size_t i = 0; i < members->count; i++) {
        const int64_t rank = rank_of_path(paths[i]);
        members->list[i] = (struct member){.path = paths[i],
                                           .name = paths[i] + shared,
                                           .is_library = store_probe(paths[i]),
                                           .named_rank = rank != NO_VALUE ? rank : rank_in_name(paths[i] + shared)};
        loader.has_only_libraries &= members->list[i].is_library;
    }
    const bool ok = (loader.excuses || error_no_memory(err)) &&
                    parallel_run(members->count, load_member, &loader, options->progress, err);
    if (loader.counts_progress)
        progress_release(options->progress);
    for (size_t i = 0; loader.excuses && i < members->count; i++) {
        notes_add_all(&members->notes, &loader.excuses[i], NULL);
        notes_free(&loader.excuses[i]);
    }
    free(loader.excuses);
    return ok;
}

enum numbering { BY_CONTENT, BY_NAME, BY_PLACE };

/* The parts of the run: each process's first capture, followed by its later ones. */
struct lineup {
    struct part *parts;
    size_t count, process_count;
    enum numbering numbering;
    struct text names; /* says which is which */
};

/* How many numbers the ranks of a file take up. */
static int64_t width_of(const struct profile *profile)
{
    return profile->gpus[0].rank == NO_VALUE ? 1
                                             : profile->gpus[profile->gpu_count - 1].rank - profile->gpus[0].rank + 1;
}

static bool is_taken(const struct lineup *lineup, int64_t rank, int64_t width)
{
    for (const struct part *part = lineup->parts; part < lineup->parts + lineup->count; part++) {
        if (part->rank - rank < width && rank - part->rank < width_of(part->profile))
            return true;
    }
    return false;
}

/* False unless every process gets a unique rank. When numbering by position, a rank without work still uses up a
 * number. */
static bool line_up(const struct members *members, struct lineup *lineup)
{
    int64_t next = 0;
    lineup->count = lineup->process_count = 0;
    text_truncate(&lineup->names, 0);
    for (const struct member *member = members->list; member < members->list + members->count; member++) {
        next += member->is_idle;
        if (!member->profile || member->earlier)
            continue;
        const int64_t rank = lineup->numbering == BY_CONTENT ? member_rank(member)
                             : lineup->numbering == BY_NAME  ? member->named_rank
                                                             : next;
        if (rank == NO_VALUE || (lineup->numbering != BY_PLACE && is_taken(lineup, rank, width_of(member->profile))))
            return false;
        next += width_of(member->profile);
        if (lineup->process_count++ < MOST_NAMED)
            text_printf(&lineup->names, "%s %lld is %s", lineup->count == 0 ? "rank" : ",", (long long)rank,
                        member->name);
        for (const struct member *capture = member; capture; capture = capture->later)
            lineup->parts[lineup->count++] = (struct part){capture->profile, rank, capture != member};
    }
    if (lineup->process_count > MOST_NAMED)
        text_printf(&lineup->names, ", and %zu more", lineup->process_count - MOST_NAMED);
    return true;
}

static bool has_twins(const struct members *members)
{
    for (const struct member *a = members->list; a < members->list + members->count; a++) {
        for (const struct member *b = members->list; a->profile && !a->earlier && a->stated_rank != NO_VALUE && b < a;
             b++) {
            if (b->profile && !b->earlier && b->stated_rank == a->stated_rank)
                return true;
        }
    }
    return false;
}

/* NULL if all have the GPU of the first, as far as they say. */
static const struct profile *find_other_hardware(const struct part *parts, size_t count)
{
    const char *first = parts[0].profile->gpus[0].model;
    for (size_t i = 1; first && i < count; i++) {
        const char *model = parts[i].profile->gpus[0].model;
        if (model && strcmp(model, first) != 0)
            return parts[i].profile;
    }
    return NULL;
}

/* Warns if a rank has fewer captures than another, since the sums would then lack some of its work. */
static void check_captures(const struct members *members, struct notes *notes)
{
    const struct member *poorest = NULL;
    size_t fewest = SIZE_MAX;
    size_t most = 0;
    for (const struct member *member = members->list; member < members->list + members->count; member++) {
        size_t count = 0;
        for (const struct member *capture = member->profile && !member->earlier ? member : NULL; capture;
             capture = capture->later)
            count++;
        poorest = count > 0 && count < fewest ? member : poorest;
        fewest = poorest == member ? count : fewest;
        most = MAX(most, count);
    }
    if (poorest && fewest < most)
        notes_add(notes, NOTE_LOST_WORK, "the rank of %s has %zu capture%s where another has %zu, so a file is missing",
                  poorest->name, fewest, fewest == 1 ? "" : "s", most);
}

static void explain(const struct lineup *lineup, struct members *members)
{
    struct notes *notes = &members->notes;
    const bool is_by_place = lineup->numbering == BY_PLACE && lineup->parts->rank != NO_VALUE;
    size_t dated = 0;
    for (size_t i = 0; i < lineup->count; i++)
        dated += lineup->parts[i].profile->epoch != NO_VALUE;
    /* Where the files say which they are, there is nothing to explain. */
    if (is_by_place)
        notes_add(notes, NOTE_REMARK, "%s", text_string(&lineup->names));
    if (lineup->count > lineup->process_count)
        notes_add(notes, NOTE_REMARK,
                  "its %zu files are captures of %zu rank%s; the time between captures is not counted", lineup->count,
                  lineup->process_count, lineup->process_count == 1 ? "" : "s");
    check_captures(members, notes);
    const struct profile *other = is_by_place ? find_other_hardware(lineup->parts, lineup->count) : NULL;
    if (other)
        notes_add(notes, NOTE_WARNING,
                  "%s and %s ran on different GPUs, and are added up as ranks; to compare them, name both",
                  lineup->parts->profile->title, other->title);
    if (lineup->numbering != BY_CONTENT && has_twins(members))
        notes_add(notes, NOTE_WARNING, "two processes claim one rank; the ranks go by %s instead",
                  lineup->numbering == BY_NAME ? "their names" : "the order of the files");
    if (dated > 0 && dated < lineup->count)
        notes_add(notes, NOTE_WARNING,
                  "only some ranks say when their clocks started, so times cannot be compared across ranks");
}

/* A single process is shown without a rank, unless a lost file shows that there were others. */
static bool is_alone(const struct members *members, const struct lineup *lineup)
{
    return lineup->process_count == 1 && notes_worst(&members->notes) != NOTE_LOST_RANK;
}

static bool assemble(struct members *members, const char *title, struct progress *progress, struct profile **out,
                     struct error *err)
{
    struct lineup lineup = {.parts = array_new(members->count, sizeof *lineup.parts)};
    if (!lineup.parts)
        return error_no_memory(err);
    while (!line_up(members, &lineup))
        lineup.numbering++;
    for (size_t i = 0; is_alone(members, &lineup) && i < lineup.count; i++)
        lineup.parts[i].rank = NO_VALUE;
    bool ok = lineup.count > 0 ||
              error_set_kind(err, ERROR_NO_GPU_WORK, "%s: no GPU work in any of its %zu files", title, members->count);
    if (ok)
        explain(&lineup, members);
    if (ok && lineup.count == 1 && lineup.parts->rank == NO_VALUE) {
        struct member *member = members->list;
        while (!member->profile)
            member++;
        *out = member->profile;
        member->profile = NULL;
        ok = profile_is_measured(*out) || launch_counters_attach(*out, NULL, err);
    } else if (ok) {
        ok = profile_combine(lineup.parts, lineup.count, FULL_NAME_LEVEL, title, progress, out, err);
    }
    free(lineup.parts);
    text_free(&lineup.names);
    return ok;
}

bool ranks_load(const char *const *paths, size_t count, enum gathering gathering, const char *title,
                const struct load_options *options, struct profile **out, struct error *err)
{
    struct members members = {.list = array_new(count, sizeof *members.list), .count = count};
    struct profile *profile = NULL;
    int64_t run_count = 1;
    bool ok = (members.list || error_no_memory(err)) && load_members(paths, options, &members, err) &&
              ((members_drop_repeats(&members, gathering) && members_find_captures(&members)) || error_no_memory(err));
    if (ok && !options->is_one_run && !members_choose_run(&members, options->workload, &run_count, err)) {
        error_prefix(err, "%s: ", title);
        ok = false;
    }
    ok = ok && assemble(&members, title, options->progress, &profile, err);
    if (ok && run_count > 1) {
        char *numbered = string_printf("%s, run %s", title, options->workload);
        free(profile->title);
        profile->title = numbered;
        profile->recording.choices = run_count;
    }
    if (ok)
        ranks_add_notes(profile, &members.notes);
    ok = ok && ((profile->title && !profile->notes.failed) || error_no_memory(err));
    for (size_t i = 0; members.list && i < count; i++)
        profile_free(members.list[i].profile);
    free(members.list);
    notes_free(&members.notes);
    if (ok)
        *out = profile;
    else
        profile_free(profile);
    return ok;
}

void ranks_add_notes(struct profile *profile, const struct notes *notes)
{
    const bool is_complete = profile->recording.job_ranks == profile_rank_count(profile);
    profile->notes.failed |= notes->failed;
    for (const struct note *note = notes->list; note < notes->list + notes->count; note++)
        notes_add(&profile->notes, is_complete && note->kind == NOTE_LOST_RANK ? NOTE_WARNING : note->kind, "%s",
                  note->text);
}
