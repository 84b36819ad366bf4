#include "query/filter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/pattern.h"
#include "query/filter_type.h"

#define LIST_FILTER(kind, type) [kind] = &(type),
const struct filter_type *const filter_types[FILTER_KIND_COUNT] = {EACH_FILTER(LIST_FILTER)};

struct filter_flag filter_flag(enum filter_kind kind)
{
    struct filter_flag flag = {{'-', filter_types[kind]->letter}};
    if (!filter_types[kind]->letter)
        snprintf(flag.text, sizeof flag.text, "--%s", filter_types[kind]->option);
    return flag;
}

static bool is_pattern(enum filter_kind kind)
{
    return filter_types[kind]->traits & FILTER_IS_PATTERN;
}

/* Whether any filter that is set has the trait or, if `has_trait` is false, lacks it. */
static bool has_value_of(const struct filter *filter, enum filter_trait trait, bool has_trait)
{
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++) {
        if (filter->values[kind] && ((filter_types[kind]->traits & trait) != 0) == has_trait)
            return true;
    }
    return false;
}

bool filter_splits_steps(const struct filter *filter)
{
    return has_value_of(filter, FILTER_KEEPS_STEPS_WHOLE, false);
}

bool filter_needs_host(const struct filter *filter)
{
    return filter->keeps_to_steps || has_value_of(filter, FILTER_NEEDS_HOST, true);
}

bool filter_drops_kernels(const struct filter *filter)
{
    return filter->values[FILTER_STREAMS] || has_value_of(filter, FILTER_ON_KERNELS, true);
}

bool filters_agree_within_kernels(const struct filter *a, const struct filter *b)
{
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++) {
        const char *first = a->values[kind];
        const char *second = b->values[kind];
        if (!(filter_types[kind]->traits & FILTER_ON_KERNELS) && strcmp(first ? first : "", second ? second : "") != 0)
            return false;
    }
    return a->keeps_to_steps == b->keeps_to_steps;
}

static bool check_form(enum filter_kind kind, const char *value, struct error *err)
{
    return !filter_types[kind]->check_form || filter_types[kind]->check_form(value, err);
}

bool filter_check_names(const struct filter_check *check, struct error *err)
{
    const struct filter_type *type = filter_types[check->kind];
    return !check->filter->values[check->kind] || !type->check_names || type->check_names(check, err);
}

const struct derivation *filter_lacks(const struct filter *filter, const struct profile *profile)
{
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++) {
        const struct derivation *needs = filter->values[kind] ? filter_types[kind]->needs : NULL;
        if (needs && !profile_derived(profile, needs))
            return needs;
    }
    return NULL;
}

bool filter_prepare(const struct filter *filter, const struct profile *profile, struct progress *progress,
                    struct error *err)
{
    const struct launch_contexts *contexts = NULL;
    bool ok = !filter_needs_host(filter) || profile_launch_contexts(profile, progress, &contexts, err);
    while (ok && filter_lacks(filter, profile))
        ok = profile_derive(profile, filter_lacks(filter, profile), progress, err) != NULL;
    return ok;
}

bool filter_groups(const struct filter *filter, const struct profile *profile, const struct categories *categories,
                   const struct progress *progress, uint8_t *selected, struct error *err)
{
    memset(selected, 1, profile->group_count);
    bool ok = true;
    for (enum filter_kind kind = 0; ok && kind < FILTER_KIND_COUNT; kind++) {
        ok = !filter->values[kind] || !filter_types[kind]->keep_groups ||
             filter_types[kind]->keep_groups(
                 filter->values[kind], &(struct group_choice){kind, profile, categories, progress, selected}, err);
    }
    return ok;
}

bool filter_set(struct filter *filter, enum filter_kind kind, const char *value, struct error *err)
{
    char *copy = NULL;
    if (value && value[is_pattern(kind) ? 0 : strspn(value, ", \t")] != '\0') {
        if (!check_form(kind, value, err))
            return false;
        copy = string_copy(value);
        if (!copy)
            return error_no_memory(err);
    }
    free(filter->values[kind]);
    filter->values[kind] = copy;
    return true;
}

/* Opens a group in which the pattern treats letter case as it would alone. */
static const char *group_opening(const char *expression)
{
    return pattern_has_capital(expression) ? "(?:" : "(?i:";
}

bool filter_add(struct filter *filter, enum filter_kind kind, const char *value, struct error *err)
{
    const char *present = filter->values[kind];
    if (!present || filter_types[kind]->traits & FILTER_IS_SINGLE)
        return filter_set(filter, kind, value, err);
    if (!check_form(kind, value, err))
        return false;
    char *joined = is_pattern(kind)
                       ? string_printf("%s%s)|%s%s)", group_opening(present), present, group_opening(value), value)
                       : string_printf("%s,%s", present, value);
    const bool ok = joined ? filter_set(filter, kind, joined, err) : error_no_memory(err);
    free(joined);
    return ok;
}

bool filter_copy(const struct filter *filter, struct filter *copy, struct error *err)
{
    *copy = (struct filter){.keeps_to_steps = filter->keeps_to_steps};
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++) {
        copy->values[kind] = filter->values[kind] ? string_copy(filter->values[kind]) : NULL;
        if (filter->values[kind] && !copy->values[kind]) {
            filter_free(copy);
            return error_no_memory(err);
        }
    }
    return true;
}

bool filter_is_empty(const struct filter *filter)
{
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++) {
        if (filter->values[kind])
            return false;
    }
    return true;
}

void filter_free(struct filter *filter)
{
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++) {
        free(filter->values[kind]);
        filter->values[kind] = NULL;
    }
}

void filter_describe(const struct filter *filter, struct text *out)
{
    const char *separator = "";
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++) {
        if (filter->values[kind]) {
            text_printf(out, is_pattern(kind) ? "%s%s /%s/" : "%s%s %s", separator, filter_types[kind]->label,
                        filter->values[kind]);
            separator = ", ";
        }
    }
}
