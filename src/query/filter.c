#include "query/filter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/pattern.h"
#include "base/text.h"
#include "base/time_unit.h"
#include "query/gpu_set.h"
#include "query/id_set.h"

static const struct filter_spelling spellings[FILTER_KIND_COUNT] = {
    [FILTER_REGEX] = {"--kernel-regex", "kernel"},
    [FILTER_EXCLUDE] = {"--exclude", "exclude"},
    [FILTER_CATEGORIES] = {"--category", "category"},
    [FILTER_KERNELS] = {"-k", "kernel id"},
    [FILTER_GPUS] = {"--gpu-id", "gpu"},
    [FILTER_RANKS] = {"--rank", "rank"},
    [FILTER_STREAMS] = {"--stream", "stream"},
    [FILTER_DISPATCHES] = {"-d", "dispatch"},
    [FILTER_RANGE] = {"--range", "range"},
    [FILTER_RANGE_PATH] = {"--range-path", "in"},
    [FILTER_STEPS] = {"--step", "step"},
    [FILTER_FROM] = {"--from", "from"},
    [FILTER_TO] = {"--to", "to"},
};

const struct filter_spelling *filter_spelling(enum filter_kind kind)
{
    return &spellings[kind];
}

static bool is_pattern(enum filter_kind kind)
{
    return kind == FILTER_REGEX || kind == FILTER_EXCLUDE || kind == FILTER_RANGE;
}

bool filter_parse_time(const char *text, int64_t *ns, struct error *err)
{
    char digits[48];
    text += strspn(text, " ");
    const size_t length = strspn(text, "0123456789.");
    const char *name = text + length + strspn(text + length, " ");
    enum time_unit unit = TIME_S;
    snprintf(digits, sizeof digits, "%.*s", (int)length, text);
    return (length < sizeof digits && (!*name || time_unit_parse(name, &unit)) &&
            number_parse_scaled(digits, time_unit_scale(unit), ns)) ||
           error_set(err, "\"%.40s\" is no time such as 1.5s, 200ms or 40us", text);
}

bool filter_splits_steps(const struct filter *filter)
{
    for (enum filter_kind kind = 0; kind < FILTER_KIND_COUNT; kind++) {
        if (filter->values[kind] && kind != FILTER_GPUS && kind != FILTER_RANKS && kind != FILTER_STEPS &&
            kind != FILTER_FROM && kind != FILTER_TO)
            return true;
    }
    return false;
}

bool filter_needs_origins(const struct filter *filter)
{
    return filter->values[FILTER_RANGE] || filter->values[FILTER_RANGE_PATH] || filter->values[FILTER_STEPS] ||
           filter->keeps_to_steps;
}

static bool check_step_lists(const char *value, struct error *err)
{
    bool ok = true;
    for (const char *rest = value; ok && rest;) {
        const char *end = strstr(rest, RUN_SEPARATOR);
        struct id_set ids = {0};
        char *list = string_copy_part(rest, end ? (size_t)(end - rest) : strlen(rest));
        ok = list ? id_set_parse(list, &ids, err) : error_no_memory(err);
        ok = ok && (!ids.is_everything || error_set(err, "\"vs\" needs steps on both sides, as in 4 vs 9"));
        id_set_free(&ids);
        free(list);
        rest = end ? end + strlen(RUN_SEPARATOR) : NULL;
    }
    return ok;
}

void filter_narrow_to_run(struct filter *filter, size_t run)
{
    char *steps = filter->values[FILTER_STEPS];
    char *end = steps ? strstr(steps, RUN_SEPARATOR) : NULL;
    for (; end && run > 0; run--, end = strstr(steps, RUN_SEPARATOR))
        memmove(steps, end + strlen(RUN_SEPARATOR), strlen(end + strlen(RUN_SEPARATOR)) + 1);
    if (end)
        *end = '\0';
}

static bool check_form(enum filter_kind kind, const char *value, struct error *err)
{
    struct pattern *pattern = NULL;
    struct gpu_set gpus = {0};
    struct id_set ids = {0};
    int64_t ns = 0;
    bool ok = true;
    if (is_pattern(kind))
        ok = pattern_compile(value, PATTERN_SMART_CASE, &pattern, err);
    else if (kind == FILTER_GPUS)
        ok = gpu_set_parse(value, &gpus, err);
    else if (kind == FILTER_STEPS)
        ok = check_step_lists(value, err);
    else if (kind == FILTER_FROM || kind == FILTER_TO)
        ok = filter_parse_time(value, &ns, err);
    else if (kind != FILTER_CATEGORIES && kind != FILTER_RANGE_PATH)
        ok = id_set_parse(value, &ids, err);
    pattern_free(pattern);
    gpu_set_free(&gpus);
    id_set_free(&ids);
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
    if (!present || kind == FILTER_RANGE_PATH || kind >= FILTER_FROM)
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
            text_printf(out, is_pattern(kind) ? "%s%s /%s/" : "%s%s %s", separator, spellings[kind].label,
                        filter->values[kind]);
            separator = ", ";
        }
    }
}
