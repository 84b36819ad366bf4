#include "query/group_filter.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "query/gpu_set.h"
#include "query/id_set.h"

bool mark_categories(const char *list, const struct rules *rules, uint8_t *marked, struct text *unknown)
{
    char *copy = string_copy(list);
    for (char *rest = copy, *item = NULL; (item = strsep(&rest, ","));) {
        uint32_t category = 0;
        item = string_trim(item);
        const char *inner_separators = rules_find_category(rules, item, &category) ? "" : " \t";
        for (const char *name = NULL; (name = strsep(&item, inner_separators));) {
            if (rules_find_category(rules, name, &category))
                marked[category] = 1;
            else if (unknown && unknown->length == 0)
                text_add(unknown, name);
        }
    }
    const bool ok = copy != NULL;
    free(copy);
    return ok;
}

/* A filter in the form that is quick to apply. */
struct matcher {
    struct pattern *include, *exclude;
    uint8_t *categories; /* NULL for all */
    struct id_set kernels, ranks, streams;
    struct gpu_set gpus;
};

static bool matcher_init(struct matcher *matcher, const struct filter *filter, const struct rules *rules,
                         struct error *err)
{
    char *const *values = filter->values;
    if (values[FILTER_CATEGORIES]) {
        matcher->categories = array_new(rules->category_count, 1);
        if (!matcher->categories || !mark_categories(values[FILTER_CATEGORIES], rules, matcher->categories, NULL))
            return error_no_memory(err);
    }
    return (!values[FILTER_REGEX] ||
            pattern_compile(values[FILTER_REGEX], PATTERN_SMART_CASE, &matcher->include, err)) &&
           (!values[FILTER_EXCLUDE] ||
            pattern_compile(values[FILTER_EXCLUDE], PATTERN_SMART_CASE, &matcher->exclude, err)) &&
           id_set_parse(values[FILTER_KERNELS], &matcher->kernels, err) &&
           gpu_set_parse(values[FILTER_GPUS], &matcher->gpus, err) &&
           id_set_parse(values[FILTER_RANKS], &matcher->ranks, err) &&
           id_set_parse(values[FILTER_STREAMS], &matcher->streams, err);
}

static bool match_kernel(const struct matcher *matcher, const struct kernel *kernel, uint32_t category, bool *passes,
                         struct error *err)
{
    struct pattern_match included = {.found = true};
    struct pattern_match excluded = {.found = false};
    *passes = id_set_contains(&matcher->kernels, kernel->id) && (!matcher->categories || matcher->categories[category]);
    if (*passes && ((matcher->include && !pattern_search(matcher->include, kernel->name, &included, err)) ||
                    (matcher->exclude && !pattern_search(matcher->exclude, kernel->name, &excluded, err))))
        return false;
    *passes = *passes && included.found && !excluded.found;
    return true;
}

bool filter_groups(const struct filter *filter, const struct profile *profile, const struct categories *categories,
                   const struct progress *progress, uint8_t *selected, struct error *err)
{
    struct matcher matcher = {0};
    bool ok = matcher_init(&matcher, filter, categories->rules, err);
    bool kernel_passes = false;
    for (uint32_t i = 0; ok && i < profile->group_count; i++) {
        /* Groups are in kernel order, so each name is searched once. */
        const struct group *group = &profile->groups[i];
        if (i == 0 || group->kernel != group[-1].kernel)
            ok = progress_cancelled(progress)
                     ? error_cancelled(err)
                     : match_kernel(&matcher, &profile->kernels[group->kernel],
                                    categories->verdicts[group->kernel].category, &kernel_passes, err);
        selected[i] = kernel_passes && gpu_set_contains(&matcher.gpus, &profile->gpus[group->gpu]) &&
                      id_set_contains(&matcher.ranks, profile->gpus[group->gpu].rank) &&
                      id_set_contains(&matcher.streams, group->stream);
    }
    pattern_free(matcher.include);
    pattern_free(matcher.exclude);
    free(matcher.categories);
    id_set_free(&matcher.kernels);
    gpu_set_free(&matcher.gpus);
    id_set_free(&matcher.ranks);
    id_set_free(&matcher.streams);
    return ok;
}
