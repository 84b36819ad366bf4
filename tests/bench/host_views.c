/* The views of the host's side, once its tables are loaded. Times are of the CPU, on all cores. */
#include <stdio.h>
#include <time.h>

#include "base/array.h"
#include "bench/bench.h"
#include "host/activity.h"
#include "host/dispatch_phases.h"
#include "host/gpu_samples.h"
#include "host/memory_use.h"
#include "host/module_index.h"
#include "host/python_stacks.h"
#include "runs/load.h"
#include "views/views.h"

static int64_t cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Each is kept with the profile, so it can be timed only once. None uses one that comes after it. */
static bool time_derivations(const struct profile *profile, struct error *err)
{
    static const struct {
        const char *name;
        const struct derivation *derivation;
    } list[] = {{"index", &host_index_derivation},          {"activities", &activity_derivation},
                {"phases", &dispatch_phases_derivation},    {"stacks", &python_stacks_derivation},
                {"module lanes", &module_index_derivation}, {"estimates", &estimates_derivation},
                {"memory", &memory_use_derivation},         {"samples", &gpu_samples_derivation}};
    bool ok = true;
    printf("  CPU ms, once for all views:");
    for (size_t i = 0; ok && i < COUNT_OF(list); i++) {
        const int64_t began = cpu_ns();
        ok = profile_derive(profile, list[i].derivation, NULL, err) != NULL;
        printf("%s %s %.0f", i > 0 ? "," : "", list[i].name, (double)(cpu_ns() - began) / 1e6);
    }
    putchar('\n');
    return ok;
}

/* The rows of idle time must add up to the span less the busy time. */
static bool check_idle(const struct table *table, struct error *err)
{
    int64_t rest = selection_span(table->selection) - table->selection->all.elapsed;
    for (uint32_t item = 0; item < table->row_count; item++)
        rest -= table_node(table, item).depth == 0 ? table_row_of_item(table, item).sums.elapsed : 0;
    return rest == 0 || error_set(err, "the causes of idle time do not add up");
}

/* As the explorer asks for it. */
static bool time_view(const struct bench *bench, const struct selection *selection, const struct view_type *type,
                      struct error *err)
{
    const struct view view = {type,
                              .sort_column = view_default_sort(type, selection->profile),
                              .wall_ns = NO_VALUE,
                              .has_gains = true,
                              .form = FORM_TREE,
                              .row_limit = 1000,
                              .is_unfolded = true};
    int64_t times[MAX_REPEATS];
    bool ok = true;
    for (int repeat = 0; ok && repeat < bench->repeats; repeat++) {
        struct table *table = NULL;
        times[repeat] = -cpu_ns();
        ok = table_new(selection, &view, NULL, &table, err);
        times[repeat] += cpu_ns();
        ok = ok && (type != &idle_view || check_idle(table, err));
        table_free(table);
    }
    if (ok)
        printf(" %s %.0f", type->name, median_ms(times, bench->repeats));
    return ok;
}

bool bench_host_views(const struct bench *bench, const char *path, struct error *err)
{
    struct profile *profile = NULL;
    struct rules *rules = NULL;
    struct categories *categories = NULL;
    struct selection *selection = NULL;
    const struct launch_contexts *contexts = NULL;
    /* It keeps all the work. Without a filter, the profile would keep some views' sums. */
    struct filter filter = {0};
    bool ok = filter_set(&filter, FILTER_REGEX, ".", err) &&
              profile_load(path, &(struct load_options){0}, &profile, err) && rules_load(DEFAULT_RULES, &rules, err) &&
              categories_new(profile, rules, NULL, &categories, err) &&
              selection_compute(profile, categories, &filter, OVERLAP_GPU, NULL, &selection, err) &&
              profile_launch_contexts(profile, NULL, &contexts, err) && time_derivations(profile, err);
    printf("  CPU ms for each view:");
    for (enum view_kind kind = 0; ok && kind < VIEW_KIND_COUNT; kind++)
        ok = view_types[kind]->group != GROUP_TRACE || time_view(bench, selection, view_types[kind], err);
    putchar('\n');
    filter_free(&filter);
    selection_free(selection);
    categories_free(categories);
    profile_free(profile);
    return ok;
}
