#include "read/load_folder.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/folder.h"
#include "base/paths.h"
#include "base/text.h"
#include "profile/combine.h"
#include "read/amd/formats.h"
#include "read/amd/multiplexing.h"
#include "read/amd/trace_folder.h"
#include "read/amd/workload.h"
#include "read/joining.h"
#include "read/load.h"
#include "read/ranks.h"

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

/* "swizzle/MI300": a workload's own folder is named after the GPU, which tells no two apart. */
static char *title_of(const char *path, bool is_workload)
{
    char *full = realpath(path, NULL);
    const char *name = path_base_name(full ? full : path);
    if (full && is_workload && string_starts_with(name, "MI") && name > full + 1) {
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

struct members {
    const char **paths;
    size_t count;
    struct text ignored; /* files that are no profiles */
    size_t ignored_count;
    struct folder below;  /* holds the paths, if they are in subfolders */
    size_t capture_count; /* of JAX, of which one is read */
};

static bool is_node(const struct folder_entry *entry)
{
    return entry->is_folder && content_of(entry->path, DEEPEST_SEARCH - 1) != HOLDS_NOTHING;
}

static bool choose_nodes(const struct folder *folder, const char *nodes, struct members *members, struct error *err)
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

/* An export that lies beside its report is the same rank again. */
static bool has_report_beside(const struct folder *folder, const struct folder_entry *file)
{
    char name[512];
    const char *ending = name_find_ending(file->name, ".sqlite");
    snprintf(name, sizeof name, "%.*s.nsys-rep", ending ? (int)(ending - file->name) : 0, file->name);
    return ending && folder_find(folder, name);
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

static void choose_files(const struct folder *folder, const struct load_options *options, struct members *members)
{
    for (const struct folder_entry *file = folder->entries; file < folder->entries + folder->count; file++) {
        if (file->is_folder || has_report_beside(folder, file) || has_plain_beside(file) || is_side_file(file->name))
            continue;
        if (file->size > 0 && file_is_profile(file->path, options))
            members->paths[members->count++] = file->path;
        else if (members->ignored_count++ < MOST_NAMED)
            text_printf(&members->ignored, "%s%s", members->ignored.length > 0 ? ", " : "", file->name);
    }
}

/* JAX writes each capture to plugins/profile/DATE. They are no ranks of one run, so the latest is taken. */
static bool list_latest_capture(const char *path, struct members *members, struct error *err)
{
    static const char *const ways_down[] = {"plugins/profile", "../plugins/profile", "../../plugins/profile"};
    char *own = realpath(path, NULL);
    struct folder captures = {0};
    bool ok = true;
    for (size_t i = 0; ok && own && captures.count == 0 && i < COUNT_OF(ways_down); i++) {
        char *way = string_printf("%s/%s", path, ways_down[i]);
        char *full = way ? realpath(way, NULL) : NULL;
        if (full && path_is_folder(full) && (i == 0 || string_starts_with(full, own)))
            ok = folder_list(way, 0, &captures, err);
        free(full);
        free(way);
    }
    const struct folder_entry *latest = NULL;
    for (size_t i = 0; i < captures.count; i++) {
        latest = captures.entries[i].is_folder ? &captures.entries[i] : latest;
        members->capture_count += captures.entries[i].is_folder;
    }
    ok = ok && (!latest || folder_list(latest->path, 0, &members->below, err));
    folder_free(&captures);
    free(own);
    return ok;
}

/* For a folder with no profile of its own: rank0/trace.json, or node1/rank9.json. */
static bool choose_files_below(const char *path, const struct load_options *options, struct members *members,
                               struct error *err)
{
    if (!list_latest_capture(path, members, err))
        return false;
    if (members->capture_count == 0 && !folder_list(path, 1, &members->below, err))
        return false;
    free(members->paths);
    members->paths = array_new(members->below.count, sizeof *members->paths);
    if (!members->paths)
        return error_no_memory(err);
    members->ignored_count = 0;
    text_truncate(&members->ignored, 0);
    choose_files(&members->below, options, members);
    return true;
}

static bool choose_members(const char *path, const struct folder *folder, const struct load_options *options,
                           struct members *members, struct error *err)
{
    members->paths = array_new(folder->count, sizeof *members->paths);
    if (!members->paths)
        return error_no_memory(err);
    if (options->nodes && *options->nodes)
        return choose_nodes(folder, options->nodes, members, err);
    if (!options->nodes)
        choose_files(folder, options, members);
    for (size_t i = 0, files = members->count; files == 0 && i < folder->count; i++) {
        if (is_node(&folder->entries[i]))
            members->paths[members->count++] = folder->entries[i].path;
    }
    if (members->count == 0 && !options->nodes && !choose_files_below(path, options, members, err))
        return false;
    return members->count > 0 || error_set(err, "it is a folder without any profile that gpuscope knows; name a "
                                                "profile, a workload folder or a folder of ranks");
}

/* The members name themselves in their errors, unless `needs_path` is set. */
static bool load_members(const char *path, const struct folder *folder, const char *title,
                         const struct load_options *options, struct profile **out, bool *needs_path, struct error *err)
{
    struct members members = {0};
    struct load_options inner = *options;
    inner.nodes = options->nodes && !*options->nodes ? options->nodes : NULL;
    bool ok = choose_members(path, folder, options, &members, err);
    *needs_path = !ok || (options->spatial_multiplexing && members.count > 1);
    if (ok && *needs_path)
        ok = load_workloads(members.paths, members.count, title, options, out, err);
    else if (ok)
        ok = members.count == 1 ? profile_load(members.paths[0], &inner, out, err)
                                : ranks_load(members.paths, members.count, title, options, out, err);
    if (ok && members.ignored_count > 0 && !path_is_folder(members.paths[0]))
        notes_add(&(*out)->notes, NOTE_WARNING, "left out %zu file%s of no known format: %s", members.ignored_count,
                  members.ignored_count == 1 ? "" : "s", text_string(&members.ignored));
    if (ok && members.capture_count > 1)
        notes_add(&(*out)->notes, NOTE_WARNING,
                  "read only the latest of %zu captures; for another, name its folder in plugins/profile",
                  members.capture_count);
    folder_free(&members.below);
    free(members.paths);
    text_free(&members.ignored);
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
