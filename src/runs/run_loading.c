#include "runs/run_loading.h"

#include "base/utf8.h"
#include "os/folder.h"
#include "os/paths.h"
#include "read/demo.h"
#include "runs/joining.h"
#include "runs/load.h"
#include "runs/ranks.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void add_warning(struct text *warnings, const char *format, ...)
{
    char message[2 * sizeof(struct error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    utf8_add_printable(warnings, message, false);
    text_add_char(warnings, '\n');
}

static bool join_counters(const struct cache_source *source, struct profile *trace, struct error *err)
{
    if (source->count > 0 && profile_is_measured(trace))
        return error_set(err, "%s: it has counters of its own; --counters goes with a trace",
                         source->count > 1 ? trace->title : path_shown(source->paths[0]));
    struct profile *report = NULL;
    bool ok = profile_load(source->counters, &source->options, &report, err);
    if (ok && !profile_is_measured(report))
        ok = error_set(
            err, "%s: it holds no counters; give --counters a profile from Nsight Compute, rocprof or rocprof-compute",
            path_shown(source->counters));
    ok = ok && profile_join(trace, report, path_shown(source->counters), err);
    profile_free(report);
    return ok;
}

bool run_check_standard_input(size_t uses, struct error *err)
{
    if (uses > 1)
        return error_set(err, "standard input (-) can be read only once; save it as a file");
    return uses == 0 || !isatty(STDIN_FILENO) ||
           error_set(err, "- is standard input, which is a terminal; pipe a profile into it, or name a file");
}

static bool holds_library(const char *path)
{
    struct folder folder = {0};
    struct error ignored;
    bool found = file_is_library(path);
    if (path_is_folder(path))
        folder_list(path, 1, &folder, &ignored);
    for (size_t i = 0; !found && i < folder.count; i++)
        found = name_find_ending(folder.entries[i].name, ".db") && file_is_library(folder.entries[i].path);
    folder_free(&folder);
    return found;
}

void run_check_workload(const struct run_request *request, size_t run_index, const struct profile *profile,
                        struct text *warnings)
{
    if (!request->workloads[run_index] || request->demo_count || profile->format == FORMAT_AMD_ANALYSIS ||
        profile->recording.choices > 1)
        return;
    /* A pipe cannot be probed again, but a title other than the file's name shows that it was a library. */
    const char *path = request->paths[run_index];
    bool is_used = !path_can_be_reread(path) && !path_is_folder(path) &&
                   strcmp(profile->title, STANDARD_INPUT_TITLE) != 0 &&
                   strcmp(profile->title, path_base_name(path)) != 0;
    /* If --workload is given once, it applies to whichever runs are libraries. */
    for (size_t i = 0; !is_used && i < request->path_count; i++)
        is_used = (request->merges || request->workloads[i] == request->workloads[run_index]) &&
                  holds_library(request->paths[i]);
    if (!is_used)
        add_warning(warnings, "%s: --workload is ignored, since it holds only one", path_shown(path));
}

/* Takes over `profile`. */
static bool complete(const struct cache_source *source, struct profile *profile, struct profile **out,
                     struct error *err)
{
    const bool ok = !source->counters || join_counters(source, profile, err);
    if (ok)
        *out = profile;
    else
        profile_free(profile);
    return ok;
}

static bool load_source(const struct cache_source *source, struct profile **out, struct error *err)
{
    struct profile *profile = NULL;
    char title[64];
    snprintf(title, sizeof title, "%zu ranks", source->count);
    return (source->count > 1
                ? ranks_load(source->paths, source->count, NAMED_BY_USER, title, &source->options, &profile, err)
                : profile_load(source->paths[0], &source->options, &profile, err)) &&
           complete(source, profile, out, err);
}

bool run_load(const struct run_request *request, size_t run_index, struct progress *progress,
              struct cached_profile *cached, struct profile **out, struct error *err)
{
    struct cache_source source = {.counters = request->counters, .options = request->loading};
    struct profile *demo = NULL;
    source.options.progress = progress;
    source.options.is_one_run = request->merges;
    source.options.workload = request->workloads[run_index];
    if (request->demo_count)
        return demo_load(run_index > 0, &demo, err) && complete(&source, demo, out, err);
    source.paths = request->paths + run_index;
    source.count = request->merges ? request->path_count : 1;
    return cached ? profile_cache_load(&source, load_source, cached, out, err) : load_source(&source, out, err);
}

void run_list_notes(const char *name, const struct profile *profile, bool is_verbose, struct text *warnings)
{
    for (size_t i = 0; i < profile->notes.count; i++) {
        if (profile->notes.list[i].kind >= NOTE_WARNING || is_verbose)
            add_warning(warnings, "%s: %s", path_shown(name), profile->notes.list[i].text);
    }
}
