/* Keeps the kernels of the named categories. */
#include <stdlib.h>
#include <string.h>

#include "query/filters/common.h"

/* A new array with a 1 for each category in `list`, or NULL when memory runs out. Commas separate the names, and so do
 * blanks unless they are part of one. `unknown`, unless NULL, gets the first name that is no category. */
static uint8_t *mark_categories(const char *list, const struct rules *rules, struct text *unknown)
{
    char *copy = string_copy(list);
    uint8_t *marked = copy ? array_new(rules->category_count, 1) : NULL;
    for (char *rest = copy, *item = NULL; marked && (item = strsep(&rest, ","));) {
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
    free(copy);
    return marked;
}

static bool check_names(const struct filter_check *check, struct error *err)
{
    const struct rules *rules = check->categories->rules;
    struct text unknown = {0};
    uint8_t *marked = mark_categories(check->filter->values[check->kind], rules, &unknown);
    const bool ok = (marked || error_no_memory(err)) &&
                    (unknown.length == 0 || rules_no_such_category(rules, text_string(&unknown), err));
    text_free(&unknown);
    free(marked);
    return ok;
}

static bool keep_groups(const char *value, const struct group_choice *groups, struct error *err)
{
    uint8_t *marked = mark_categories(value, groups->categories->rules, NULL);
    if (!marked)
        return error_no_memory(err);
    for (uint32_t i = 0; i < groups->profile->group_count; i++)
        groups->selected[i] &= marked[groups->categories->verdicts[groups->profile->groups[i].kernel].category];
    free(marked);
    return true;
}

const struct filter_type category_filter = {
    .option = "category",
    .argument = "NAME...",
    .help = "categories",
    .label = "category",
    .binding = {'c', .help = "Categories, kernel ids"},
    .prompt = "Categories",
    .hint = "such as gemm comm",
    .traits = FILTER_ON_KERNELS,
    .check_names = check_names,
    .keep_groups = keep_groups,
};
