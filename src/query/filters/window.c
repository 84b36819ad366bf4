/* The two ends of a time window. They only set the selection's bounds: row_filter.c cuts the dispatches to them. */
#include <stdio.h>
#include <string.h>

#include "base/time_unit.h"
#include "query/filters/common.h"

/* "1.5s", "200 ms", or a bare number of seconds. */
static bool parse_time(const char *text, int64_t *ns, struct error *err)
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

static bool check_form(const char *value, struct error *err)
{
    int64_t ns = 0;
    return parse_time(value, &ns, err);
}

static bool check_names(const struct filter_check *check, struct error *err)
{
    const struct filter *filter = check->filter;
    const struct profile *profile = check->profile;
    int64_t from = 0;
    int64_t to = INT64_MAX;
    if (!profile->has_starts)
        return error_set(err, "this run has no start times, so no work lies in a time window");
    if ((filter->values[FILTER_FROM] && !parse_time(filter->values[FILTER_FROM], &from, err)) ||
        (filter->values[FILTER_TO] && !parse_time(filter->values[FILTER_TO], &to, err)))
        return false;
    const int64_t length = profile_last_end(profile) - profile_first_start(profile);
    if (check->kind == FILTER_FROM)
        return from <= length ||
               error_set(err,
                         "this run ends after %s s; times count from its first dispatch, as the column offset does",
                         number_scaled(length, time_unit_scale(TIME_S), ALL_DECIMALS).text);
    return from < to || error_set(err, "the window ends before it starts");
}

/* A run without start times gets the bound `untimed`, which leaves the window empty. */
static bool find_bound(const struct profile *profile, const char *value, int64_t untimed, int64_t *bound,
                       struct error *err)
{
    int64_t offset = 0;
    if (!parse_time(value, &offset, err))
        return false;
    if (!profile->has_starts)
        *bound = untimed;
    else if (__builtin_add_overflow(profile_first_start(profile), offset, bound))
        *bound = INT64_MAX;
    return true;
}

static bool set_start(const char *value, struct selection *selection, const struct progress *progress,
                      struct error *err)
{
    (void)progress;
    return find_bound(selection->profile, value, INT64_MAX, &selection->from, err);
}

static bool set_end(const char *value, struct selection *selection, const struct progress *progress, struct error *err)
{
    (void)progress;
    return find_bound(selection->profile, value, INT64_MIN, &selection->to, err);
}

#define BY_TIME                                                                                                 \
    .argument = "TIME", .hint = "such as 1.5s or 200ms", .traits = FILTER_IS_SINGLE | FILTER_KEEPS_STEPS_WHOLE, \
    .check_form = check_form, .check_names = check_names

const struct filter_type from_filter = {
    .option = "from",
    .help = "cut off what is before 1.5s or 200ms into the run",
    .label = "from",
    .binding = {'<', .help = "From and to a time"},
    .prompt = "From",
    .keep_rows = set_start,
    BY_TIME,
};

const struct filter_type to_filter = {
    .option = "to",
    .help = "and what is after",
    .label = "to",
    .binding = {.key = '>'},
    .prompt = "To",
    .keep_rows = set_end,
    BY_TIME,
};
