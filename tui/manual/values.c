/* The names that options take, from the tables that the program itself looks them up in. */
#include <string.h>

#include "collect/amd/choice.h"
#include "config/resource.h"
#include "manual/manual.h"
#include "query/rules.h"
#include "views/views.h"

static bool add_name(struct interner *names, const char *name)
{
    uint32_t id = 0;
    return interner_add(names, name, strlen(name), &id);
}

static bool add_choices(struct interner *names, const char *choices)
{
    bool ok = true;
    uint32_t id = 0;
    for (const char *at = choices; ok && *at; at += strcspn(at, "|"), at += *at == '|')
        ok = interner_add(names, at, strcspn(at, "|"), &id);
    return ok;
}

static bool add_columns(struct interner *names, bool only_extras)
{
    bool ok = true;
    for (enum view_kind view = 0; view < VIEW_KIND_COUNT; view++) {
        const struct view_layout *layout = &view_types[view]->layout;
        for (size_t i = 0; ok && i < layout->column_count; i++)
            ok = (only_extras && layout->columns[i].drop_order != ON_REQUEST) ||
                 add_name(names, column_id(&layout->columns[i], TIME_NS).text);
    }
    return ok;
}

static bool add_categories(struct interner *names)
{
    struct rules *rules = NULL;
    struct error err;
    bool ok = rules_load(DEFAULT_RULES, &rules, &err);
    for (uint32_t i = 0; ok && i < rules->category_count; i++)
        ok = add_name(names, rules->categories[i]);
    rules_free(rules);
    return ok;
}

static bool add_names(enum value_kind kind, const struct option_spec *option, struct interner *names)
{
    struct error err;
    bool ok = true;
    switch (kind) {
    case VALUE_CHOICE:
        return add_choices(names, option->choices ? option->choices : option->argument);
    case VALUE_VIEW:
        for (enum view_kind view = 0; ok && view < VIEW_KIND_COUNT; view++)
            ok = add_name(names, view_types[view]->name);
        return ok;
    case VALUE_BLOCK:
        for (enum metric_block block = 0; ok && block < BLOCK_COUNT; block++)
            ok = add_name(names, block_name(block));
        return ok;
    case VALUE_COLLECTOR:
        for (enum collector_kind collector = 0; ok && collector < COLLECTOR_COUNT; collector++)
            ok = add_name(names, collector_name(collector));
        return ok;
    case VALUE_METRIC_SET:
        for (const struct metric_bundle *bundle = metric_bundles; ok && bundle->name; bundle++)
            ok = add_name(names, bundle->name);
        return ok;
    case VALUE_COLUMN:
    case VALUE_EXTRA_COLUMN:
        return add_columns(names, kind == VALUE_EXTRA_COLUMN);
    case VALUE_CATEGORY:
        return add_categories(names);
    case VALUE_RULE_SET:
        return rules_name_sets(NULL, names, &err);
    case VALUE_THEME:
        return resource_names("themes", names);
    case VALUE_TEXT:
    case VALUE_FILE:
    case VALUE_FOLDER:
    case VALUE_PROGRAM:
        break;
    }
    return true;
}

void values_list(enum value_kind kind, const struct option_spec *option, struct text *out)
{
    struct interner names = {0};
    out->failed |= !add_names(kind, option, &names);
    resource_join_names(&names, " ", out);
    interner_free(&names);
}
