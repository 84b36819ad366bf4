#include "runs/load_folder.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"
#include "host/range_labels.h"
#include "names/rank_names.h"
#include "os/folder.h"
#include "os/paths.h"
#include "read/amd/formats.h"
#include "read/amd/multiplexing.h"
#include "read/amd/trace_folder.h"
#include "read/amd/workload.h"
#include "read/choice.h"
#include "read/foreign_profiles.h"
#include "runs/combine.h"
#include "runs/joining.h"
#include "runs/load.h"
#include "runs/ranks.h"

enum {
    DEEPEST_SEARCH = 2, /* workloads/NAME/MODEL/RANK */
    MOST_NAMED = 8,     /* of the files that are left out */
};

enum content { HOLDS_NOTHING, HOLDS_TRACE, HOLDS_WORKLOAD };

static enum content content_of(const char *path, int depth)
{
    struct folder folder = {0};
    struct error ignored;
    enum content content = HOLDS_NOTHING;
    if (folder_list(path, 0, &folder, &ignored))
        content = amd_is_workload(&folder)       ? HOLDS_WORKLOAD
                  : amd_is_trace_folder(&folder) ? HOLDS_TRACE
                                                 : HOLDS_NOTHING;
    for (size_t i = 0; content == HOLDS_NOTHING && depth > 0 && i < folder.count; i++) {
        if (folder.entries[i].is_folder)
            content = content_of(folder.entries[i].path, depth - 1);
    }
    folder_free(&folder);
    return content;
}

bool folder_has_workload(const char *path)
{
    return content_of(path, DEEPEST_SEARCH) == HOLDS_WORKLOAD;
}

/* "swizzle/MI300": a workload's own folder is named after the GPU or the rank, which tells no two runs apart. */
static char *title_of(const char *path, bool is_workload)
{
    char *full = realpath(path, NULL);
    const char *name = path_base_name(full ? full : path);
    const bool is_vague =
        string_starts_with(name, "MI") || string_starts_with(name, "RDNA") || rank_of_bare_number(name) != NO_VALUE;
    if (full && is_workload && is_vague && name > full + 1) {
        for (name--; name > full && name[-1] != '/';)
            name--;
    }
    char *title = string_copy(*name ? name : path);
    free(full);
    return title;
}

static bool build(struct amd_run *run, const char *title, const struct load_options *options, struct profile **out,
                  struct error *err)
{
    struct builder *builder = NULL;
    const bool ok = builder_new(&builder, err) && amd_run_finish(run, options, builder, err) &&
                    builder_finish(builder, title, options->progress, out, err);
    builder_free(builder);
    amd_run_free(run);
    return ok;
}

static bool load_traces(const char *path, const char *title, const struct load_options *options, struct profile **out,
                        struct error *err)
{
    struct amd_run traced = {0};
    struct amd_run counted = {0};
    struct profile *profile = NULL;
    struct profile *report = NULL;
    bool ok = amd_read_trace_folder(path, options, &traced, &counted, err);
    const bool has_both = traced.dispatch_count > 0 && counted.dispatch_count > 0;
    ok = ok && build(counted.dispatch_count > 0 && !has_both ? &counted : &traced, title, options, &profile, err) &&
         (!has_both ||
          (build(&counted, title, options, &report, err) && profile_join(profile, report, "its counter run", err)));
    amd_run_free(&traced);
    amd_run_free(&counted);
    profile_free(report);
    if (ok)
        *out = profile;
    else
        profile_free(profile);
    return ok;
}

static bool load_workloads(const char *const *paths, size_t count, const char *title,
                           const struct load_options *options, struct profile **out, struct error *err)
{
    struct amd_run run = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        struct folder folder = {0};
        struct amd_run part = {0};
        ok = folder_list(paths[i], 0, &folder, err) && amd_read_workload(&folder, options, &part, err);
        if (ok)
            amd_run_append(&run, &part);
        else if (count > 1)
            error_prefix(err, "%s: ", path_base_name(paths[i]));
        amd_run_free(&part);
        folder_free(&folder);
    }
    ok =
        ok && (!options->spatial_multiplexing || amd_merge_by_name(&run, err)) && build(&run, title, options, out, err);
    amd_run_free(&run);
    return ok;
}

struct candidates {
    const char **paths;
    size_t count;
    struct notes notes;   /* of what is left out */
    struct folder below;  /* holds the paths, if they are in subfolders */
    size_t capture_count; /* of JAX, of which one is read */
};

static bool is_node(const struct folder_entry *entry)
{
    return entry->is_folder && content_of(entry->path, DEEPEST_SEARCH - 1) != HOLDS_NOTHING;
}

static bool choose_nodes(const struct folder *folder, const char *nodes, struct candidates *members, struct error *err)
{
    for (const char *name = nodes + strspn(nodes, ","); *name && members->count < folder->count;
         name += strspn(name, ",")) {
        const size_t length = strcspn(name, ",");
        const struct folder_entry *entry = folder->entries;
        while (entry < folder->entries + folder->count &&
               !(strncmp(entry->name, name, length) == 0 && !entry->name[length] && is_node(entry)))
            entry++;
        if (entry == folder->entries + folder->count)
            return error_set(err, "it has no node \"%.*s\"; --list-nodes names them", (int)length, name);
        if (string_index(members->paths, members->count, entry->path) == members->count)
            members->paths[members->count++] = entry->path;
        name += length;
    }
    return true;
}

/* What may follow the name of a report in that of its export: nothing, or the name of a table of `nsys stats`. */
static bool is_export_tail(const char *tail)
{
    static const char *const tables[] = {"_cuda", "_nvtx", "_gpu", "_kern", ".cuda", ".nvtx", ".gpu", ".kern"};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (string_starts_with(tail, tables[i]))
            return name_find_ending(tail, ".csv") || name_find_ending(tail, ".tsv");
    }
    return name_find_ending(tail, ".csv") == tail;
}

/* An export that lies beside its report is the same rank again. Its name tells, even if its figures are rounded. */
static const struct folder_entry *find_report_beside(const struct folder *folder, const struct folder_entry *file)
{
    static const char *const endings[] = {".nsys-rep", ".qdrep", ".sqlite", ".ncu-rep", ".ncu-repz"};
    enum { NSYS_REPORTS = 2 };
    const char *sqlite = name_find_ending(file->path, ".sqlite");
    if (!sqlite && !name_find_ending(file->name, ".csv") && !name_find_ending(file->name, ".tsv"))
        return NULL;
    for (const struct folder_entry *report = folder->entries; report < folder->entries + folder->count; report++) {
        for (size_t i = 0; i < (sqlite ? NSYS_REPORTS : COUNT_OF(endings)); i++) {
            const char *ending = name_find_ending(report->path, endings[i]);
            const size_t stem = ending ? (size_t)(ending - report->path) : 0;
            if (ending && strncmp(report->path, file->path, stem) == 0 &&
                (sqlite ? sqlite == file->path + stem : is_export_tail(file->path + stem)))
                return report;
        }
    }
    return NULL;
}

/* JAX and TensorFlow write HOST.xplane.pb, and beside it a JSON that stops at a million events, and summaries. */
static bool comes_from_xplane(const struct folder *folder, const struct folder_entry *file)
{
    static const char *const endings[] = {".trace.json",        ".memory_profile.json", ".overview_page.pb",
                                          ".input_pipeline.pb", ".kernel_stats.pb",     ".tensorflow_stats.pb"};
    const bool is_of_all = string_starts_with(file->name, "perfetto_trace.json") ||
                           string_ends_with(file->name, ".hlo_proto.pb") ||
                           string_ends_with(file->name, ".op_stats.pb");
    const char *ending = NULL;
    for (size_t i = 0; !ending && i < COUNT_OF(endings); i++)
        ending = name_find_ending(file->path, endings[i]);
    for (const struct folder_entry *other = folder->entries;
         (ending || is_of_all) && other < folder->entries + folder->count; other++) {
        const char *own = name_find_ending(other->path, ".xplane.pb");
        if (own && other->size > 0 &&
            (is_of_all || (own - other->path == ending - file->path &&
                           strncmp(other->path, file->path, (size_t)(own - other->path)) == 0)))
            return true;
    }
    return false;
}

/* As `gzip -k` leaves it. */
static bool has_plain_beside(const struct folder_entry *file)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%.*s", (int)(name_find_ending(file->path, "") - file->path), file->path);
    return strcmp(name, file->path) != 0 && access(name, F_OK) == 0;
}

static bool is_side_file(const char *name)
{
    return string_ends_with(name, "-journal") || amd_is_side_file(name);
}

/* Whether a file that is not a profile is named like one, apart from its numbers. It is then a rank that failed to be
 * written. */
static bool is_named_like_member(const struct candidates *members, const struct folder_entry *file)
{
    struct text ours = {0};
    struct text theirs = {0};
    bool is_alike = false;
    label_add_family(file->name, strlen(file->name), &ours);
    for (size_t i = 0; !is_alike && i < members->count; i++) {
        text_truncate(&theirs, 0);
        const char *name = path_base_name(members->paths[i]);
        label_add_family(name, strlen(name), &theirs);
        /* A killed job leaves a .tmp. */
        const char *rest =
            string_starts_with(text_string(&ours), text_string(&theirs)) ? text_string(&ours) + theirs.length : "?";
        is_alike = name_find_ending(rest, "") == rest || strcmp(rest, ".tmp") == 0;
    }
    text_free(&ours);
    text_free(&theirs);
    return is_alike;
}

static void note_unknown_files(const struct folder *folder, const bool *is_unknown, struct candidates *members)
{
    struct text names = {0};
    size_t count = 0;
    bool has_lost_rank = false;
    for (size_t i = 0; i < folder->count; i++) {
        if (is_unknown[i] && count++ < MOST_NAMED)
            text_printf(&names, "%s%s%s", count > 1 ? ", " : "", folder->entries[i].name,
                        folder->entries[i].size == 0 ? " (empty)" : "");
        has_lost_rank = has_lost_rank || (is_unknown[i] && is_named_like_member(members, &folder->entries[i]));
    }
    if (count > 0)
        notes_add(&members->notes, has_lost_rank ? NOTE_LOST_RANK : NOTE_WARNING,
                  "left out %zu file%s of no known format: %s", count, count == 1 ? "" : "s", text_string(&names));
    text_free(&names);
}

static bool choose_files(const struct folder *folder, const struct load_options *options, struct candidates *members)
{
    bool *is_unknown = array_new(folder->count, sizeof *is_unknown);
    for (size_t i = 0; is_unknown && i < folder->count; i++) {
        const struct folder_entry *file = &folder->entries[i];
        if (file->is_folder || has_plain_beside(file) || is_side_file(file->name) || comes_from_xplane(folder, file))
            continue;
        const struct folder_entry *report = find_report_beside(folder, file);
        if (report)
            notes_add(&members->notes, name_find_ending(file->name, ".sqlite") ? NOTE_REMARK : NOTE_WARNING,
                      "left out %s, which repeats %s", file->name, report->name);
        else if (file->size > 0 && file_is_profile(file->path, options))
            members->paths[members->count++] = file->path;
        else
            is_unknown[i] = true;
    }
    if (is_unknown && members->count > 0)
        note_unknown_files(folder, is_unknown, members);
    const bool ok = is_unknown != NULL;
    free(is_unknown);
    return ok;
}

/* JAX writes each capture to plugins/profile/DATE, and Keras below train. They are no ranks of one run, so one is
 * taken: by its name or number, or else the latest. */
static bool list_capture(const char *path, const char *wanted, struct candidates *members, struct error *err)
{
    static const char *const ways_down[] = {"plugins/profile", "train/plugins/profile", "../plugins/profile",
                                            "../../plugins/profile"};
    char *own = realpath(path, NULL);
    struct folder captures = {0};
    bool ok = true;
    for (size_t i = 0; ok && own && captures.count == 0 && i < COUNT_OF(ways_down); i++) {
        char *way = string_printf("%s/%s", path, ways_down[i]);
        char *full = way ? realpath(way, NULL) : NULL;
        if (full && path_is_folder(full) && (*ways_down[i] != '.' || string_starts_with(full, own)))
            ok = folder_list(way, 0, &captures, err);
        free(full);
        free(way);
    }
    const struct folder_entry *chosen = NULL;
    const struct folder_entry *last = NULL;
    for (const struct folder_entry *entry = captures.entries; entry < captures.entries + captures.count; entry++) {
        members->capture_count += entry->is_folder;
        last = entry->is_folder ? entry : last;
        if (entry->is_folder &&
            (!wanted || strcmp(wanted, entry->name) == 0 || choice_number(wanted) == (int64_t)members->capture_count))
            chosen = entry;
    }
    const size_t count = members->capture_count;
    if (chosen && count > 1)
        notes_add(&members->notes, wanted ? NOTE_REMARK : NOTE_WARNING,
                  "read only %s of %zu captures, %s; --workload N opens another", wanted ? "one" : "the latest", count,
                  chosen->name);
    ok = ok &&
         (chosen || count <= 1 ||
          error_set(err, "it holds %zu captures; --workload takes the name of one, or a number from 1 to %zu", count,
                    count)) &&
         (!last || folder_list((chosen ? chosen : last)->path, 0, &members->below, err));
    folder_free(&captures);
    free(own);
    return ok;
}

/* For a folder with no profile of its own: rank0/trace.json, or node1/rank9.json. */
static bool choose_files_below(const char *path, const struct load_options *options, struct candidates *members,
                               struct error *err)
{
    if (!list_capture(path, options->workload, members, err))
        return false;
    if (members->capture_count == 0 && !folder_list(path, 1, &members->below, err))
        return false;
    free(members->paths);
    members->paths = array_new(members->below.count, sizeof *members->paths);
    if (!members->paths)
        return error_no_memory(err);
    return choose_files(&members->below, options, members) || error_no_memory(err);
}

static bool choose_members(const char *path, const struct folder *folder, const struct load_options *options,
                           struct candidates *members, struct error *err)
{
    members->paths = array_new(folder->count, sizeof *members->paths);
    if (!members->paths)
        return error_no_memory(err);
    if (options->nodes && *options->nodes)
        return choose_nodes(folder, options->nodes, members, err);
    if (!options->nodes && !choose_files(folder, options, members))
        return error_no_memory(err);
    for (size_t i = 0, files = members->count; files == 0 && i < folder->count; i++) {
        if (is_node(&folder->entries[i]))
            members->paths[members->count++] = folder->entries[i].path;
    }
    if (members->count == 0 && !options->nodes && !choose_files_below(path, options, members, err))
        return false;
    for (size_t i = 0; members->count == 0 && i < folder->count; i++) {
        if (foreign_profile_named(folder->entries[i].name))
            return error_set(err, "%s: %s", folder->entries[i].name, foreign_profile_named(folder->entries[i].name));
    }
    return members->count > 0 || error_set(err, "it is a folder without any profile that gpuscope knows; name a "
                                                "profile, a workload folder or a folder of ranks");
}

/* The members name themselves in their errors, unless `needs_path` is set. */
static bool load_members(const char *path, const struct folder *folder, const char *title,
                         const struct load_options *options, struct profile **out, bool *needs_path, struct error *err)
{
    struct candidates members = {0};
    struct load_options inner = *options;
    inner.nodes = options->nodes && !*options->nodes ? options->nodes : NULL;
    bool ok = choose_members(path, folder, options, &members, err);
    *needs_path = !ok || (options->spatial_multiplexing && members.count > 1);
    if (ok && *needs_path)
        ok = load_workloads(members.paths, members.count, title, options, out, err);
    else if (ok)
        ok = members.count == 1 ? profile_load(members.paths[0], &inner, out, err)
                                : ranks_load(members.paths, members.count, FOUND_IN_FOLDER, title, options, out, err);
    if (ok)
        ranks_add_notes(*out, &members.notes);
    if (ok && members.capture_count > 1)
        (*out)->recording.choices = (int64_t)members.capture_count;
    folder_free(&members.below);
    free(members.paths);
    notes_free(&members.notes);
    return ok;
}

bool folder_load(const char *path, const struct load_options *options, struct profile **out, struct error *err)
{
    struct folder folder = {0};
    bool ok = folder_list(path, 0, &folder, err);
    bool has_nodes = options->nodes && *options->nodes;
    for (size_t i = 0; (options->nodes || options->spatial_multiplexing) && i < folder.count; i++)
        has_nodes |= folder.entries[i].is_folder && content_of(folder.entries[i].path, 0) == HOLDS_WORKLOAD;
    const bool is_workload = amd_is_workload(&folder);
    char *title = title_of(path, is_workload);
    bool needs_path = true;
    ok = ok && (title || error_no_memory(err));
    if (ok && is_workload && !has_nodes)
        ok = load_workloads(&path, 1, title, options, out, err);
    else if (ok && amd_is_trace_folder(&folder) && !has_nodes)
        ok = load_traces(path, title, options, out, err);
    else if (ok)
        ok = load_members(path, &folder, title, options, out, &needs_path, err);
    if (!ok && needs_path)
        error_prefix(err, "%s: ", path);
    free(title);
    folder_free(&folder);
    return ok;
}

bool folder_list_nodes(const char *path, struct text *out, struct error *err)
{
    struct folder folder = {0};
    const bool ok = folder_list(path, 0, &folder, err);
    for (size_t i = 0; ok && i < folder.count; i++) {
        if (is_node(&folder.entries[i]))
            text_printf(out, "%s\n", folder.entries[i].name);
    }
    folder_free(&folder);
    return ok && (!out->failed || error_no_memory(err));
}
