#include "cli/workload.h"

#include "base/paths.h"
#include "cli/console.h"
#include "read/demo.h"
#include "read/load.h"

static bool load(const struct options *options, struct progress *progress, struct workload *workload, struct error *err)
{
    /* Rules first: a slip in them should not cost a long load. */
    struct rules *rules = NULL;
    const struct load_options load_options = {options->nsys_command, options->no_cache, progress};
    if (!rules_load(options->rules, &rules, err) ||
        !(options->demo ? demo_load(&workload->profile, err)
                        : profile_load(options->run, &load_options, &workload->profile, err))) {
        rules_free(rules);
        return false;
    }
    return categories_new(workload->profile, rules, progress, &workload->categories, err);
}

static bool find_scope(const char *within, const struct workload *workload, struct scope *scope, struct error *err)
{
    const struct profile *profile = workload->profile;
    int64_t id = 0;
    if (rules_find_category(workload->categories->rules, within, &scope->index)) {
        scope->kind = SCOPE_CATEGORY;
        return true;
    }
    if (!number_parse_integer(within, &id))
        return rules_no_such_category(workload->categories->rules, within, err);
    if (id < 0 || id >= profile->kernel_count)
        return error_set(err, "this run has no kernel id %s; its ids end at %u", within, profile->kernel_count - 1);
    *scope = (struct scope){SCOPE_KERNEL, profile->kernels_by_id[id]};
    return true;
}

static void print_warnings(const struct options *options, const struct workload *workload)
{
    const struct profile *profile = workload->profile;
    const char *name = options->demo ? profile->title : options->run;
    for (size_t i = 0; i < profile->note_count; i++) {
        if (profile->notes[i].level == NOTE_WARNING)
            console_say("%s: %s", name, profile->notes[i].text);
    }
    if (profile->is_summary && (workload->view.kind == VIEW_DISPATCHES || workload->view.kind == VIEW_GPUS))
        console_say("%s: a summary lists no dispatches or GPUs; open the report or a cuda_gpu_trace CSV for those",
                    name);
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++) {
        struct error err;
        if (!filter_check_names(&options->filter, kind, profile, workload->categories, &err))
            console_say("%s: %s", filter_spelling(kind)->flag, err.message);
    }
}

int workload_open(const struct options *options, struct workload *workload)
{
    *workload = (struct workload){.view = options->view};
    struct error err;
    struct progress *progress = console_begin_task(true);
    const bool loaded =
        load(options, progress, workload, &err) && (!progress_cancelled(progress) || error_cancelled(&err));
    console_end_task();
    if (!loaded)
        return console_fail(&err);
    if (options->within && !find_scope(options->within, workload, &workload->view.scope, &err)) {
        console_say("--within: %s", err.message);
        return STATUS_USAGE;
    }
    print_warnings(options, workload);
    return STATUS_DONE;
}

void workload_free(struct workload *workload)
{
    categories_free(workload->categories);
    profile_free(workload->profile);
    *workload = (struct workload){0};
}

bool workload_may_overwrite(const struct options *options, const char *path, struct error *err)
{
    if ((options->run && path_same_file(path, options->run)) || path_same_file(path, options->rules))
        return error_set(err, "%s: that is an input, and will not be overwritten; choose another name", path);
    return true;
}
