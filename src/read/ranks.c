#include "read/ranks.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/parallel.h"
#include "base/paths.h"
#include "base/text.h"
#include "profile/combine.h"
#include "profile/name_level.h"
#include "read/load.h"

enum { MOST_NAMED = 8 };

struct member {
    const char *path;
    const char *name;        /* the end of `path`, with its folder unless all are in one */
    struct profile *profile; /* NULL if it has no GPU work */
};

struct loader {
    struct member *members;
    size_t count;
    struct load_options options;
    bool counts_progress;
};

/* A rank that never used its GPU is no reason to refuse the others. */
static bool load_rank(void *context, size_t task, size_t worker, struct error *err)
{
    (void)worker;
    const struct loader *loader = context;
    struct member *member = &loader->members[task];
    const bool ok = profile_load(member->path, &loader->options, &member->profile, err);
    progress_step(loader->options.progress, loader->counts_progress);
    /* Its warnings go under its title, and all ranks may be called trace.json. */
    if (ok && strchr(member->name, '/')) {
        free(member->profile->title);
        member->profile->title = string_copy(member->name);
        return member->profile->title || error_no_memory(err);
    }
    return ok || err->kind == ERROR_NO_GPU_WORK;
}

/* rank3, rank-3, worker3, TP-3 */
static int64_t rank_in_name(const char *name)
{
    static const char *const words[] = {"rank", "worker", "tp"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        for (const char *at = name; (at = strcasestr(at, words[i])); at++) {
            const char *digits = at + strlen(words[i]);
            digits += *digits == '-' || *digits == '_';
            if (isdigit((unsigned char)*digits) && strspn(digits, "0123456789") < 8 &&
                (at == name || !isalpha((unsigned char)at[-1])))
                return strtol(digits, NULL, 10);
        }
    }
    return NO_VALUE;
}

enum numbering { BY_CONTENT, BY_NAME, BY_PLACE };

static int64_t rank_of(const struct member *member, size_t place, enum numbering numbering)
{
    if (numbering == BY_PLACE)
        return (int64_t)place;
    if (numbering == BY_CONTENT && member->profile->own_rank != NO_VALUE)
        return member->profile->own_rank;
    const int64_t rank = rank_in_name(path_base_name(member->path));
    return rank != NO_VALUE ? rank : rank_in_name(member->name);
}

/* False unless every part gets a number of its own. */
static bool number_parts(const struct loader *loader, enum numbering numbering, struct part *parts)
{
    size_t count = 0;
    for (size_t i = 0; i < loader->count; i++) {
        const struct member *member = &loader->members[i];
        if (!member->profile)
            continue;
        int64_t rank = rank_of(member, i, numbering);
        for (size_t earlier = 0; earlier < count; earlier++)
            rank = parts[earlier].rank == rank ? NO_VALUE : rank;
        if (rank == NO_VALUE)
            return false;
        parts[count++] = (struct part){member->profile, rank};
    }
    return true;
}

static bool has_twins(const struct loader *loader)
{
    for (const struct member *a = loader->members; a < loader->members + loader->count; a++) {
        for (const struct member *b = loader->members; a->profile && a->profile->own_rank != NO_VALUE && b < a; b++) {
            if (b->profile && b->profile->own_rank == a->profile->own_rank)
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

static bool add_notes(struct profile *profile, const struct loader *loader, const struct part *parts,
                      enum numbering numbering)
{
    struct notes *notes = &profile->notes;
    struct text names = {0};
    size_t count = 0;
    size_t dated = 0;
    for (const struct member *member = loader->members; member < loader->members + loader->count; member++) {
        if (!member->profile) {
            notes_add(notes, NOTE_LOST_RANK, "left out %s, which has no GPU work", member->name);
            continue;
        }
        if (count < MOST_NAMED)
            text_printf(&names, "%s %lld is %s", count == 0 ? "rank" : ",", (long long)parts[count].rank, member->name);
        dated += member->profile->epoch != NO_VALUE;
        count++;
    }
    if (count > MOST_NAMED)
        text_printf(&names, ", and %zu more", count - MOST_NAMED);
    /* Where the files say which they are, there is nothing to explain. */
    if (numbering == BY_PLACE)
        notes_add(notes, NOTE_REMARK, "%s", text_string(&names));
    text_free(&names);
    const struct profile *other = numbering == BY_PLACE ? find_other_hardware(parts, count) : NULL;
    if (other)
        notes_add(notes, NOTE_WARNING,
                  "%s and %s ran on different GPUs, and are added up as ranks; to compare them, name both",
                  parts[0].profile->title, other->title);
    if (has_twins(loader))
        notes_add(notes, NOTE_WARNING, "two files claim one rank, as two captures would; the ranks go by %s instead",
                  numbering == BY_NAME ? "their names" : "the order of the files");
    if (dated > 0 && dated < count)
        notes_add(notes, NOTE_WARNING,
                  "only some ranks say when their clocks started, so times cannot be compared across ranks");
    return !notes->failed;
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

bool ranks_load(const char *const *paths, size_t count, const char *title, const struct load_options *options,
                struct profile **out, struct error *err)
{
    struct loader loader = {array_new(count, sizeof *loader.members), count, *options,
                            progress_hold(options->progress, "Reading ranks", count)};
    struct part *parts = array_new(count, sizeof *parts);
    const size_t shared = shared_folder_length(paths, count);
    struct profile *combined = NULL;
    loader.options.nodes = NULL;
    bool ok = (loader.members && parts) || error_no_memory(err);
    for (size_t i = 0; ok && i < count; i++)
        loader.members[i] = (struct member){paths[i], paths[i] + shared, NULL};
    ok = ok && parallel_run(count, load_rank, &loader, options->progress, err);
    if (loader.counts_progress)
        progress_release(options->progress);

    size_t part_count = 0;
    for (size_t i = 0; ok && i < count; i++)
        part_count += loader.members[i].profile != NULL;
    enum numbering numbering = BY_CONTENT;
    while (ok && !number_parts(&loader, numbering, parts))
        numbering++;
    ok = ok &&
         (part_count > 0 ||
          error_set_kind(err, ERROR_NO_GPU_WORK, "%s: no GPU work in any of its %zu files", title, count)) &&
         profile_combine(parts, part_count, FULL_NAME_LEVEL, title, options->progress, &combined, err) &&
         (add_notes(combined, &loader, parts, numbering) || error_no_memory(err));
    for (size_t i = 0; loader.members && i < count; i++)
        profile_free(loader.members[i].profile);
    free(loader.members);
    free(parts);
    if (ok)
        *out = combined;
    else
        profile_free(combined);
    return ok;
}
