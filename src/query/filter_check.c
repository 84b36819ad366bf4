#include "query/filter_check.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/time_unit.h"
#include "host/origins.h"
#include "query/gpu_set.h"
#include "query/group_filter.h"
#include "query/id_set.h"

static bool check_category_names(const char *list, const struct rules *rules, struct error *err)
{
    struct text unknown = {0};
    uint8_t *marked = array_new(rules->category_count, 1);
    bool ok = (marked && mark_categories(list, rules, marked, &unknown)) || error_no_memory(err);
    if (ok && unknown.length > 0)
        ok = rules_no_such_category(rules, text_string(&unknown), err);
    text_free(&unknown);
    free(marked);
    return ok;
}

static bool holds(struct id_range range, int64_t id)
{
    return id >= range.first && id <= range.last;
}

/* Steps that are not known yet are not doubted. */
static bool holds_a_step(struct id_range range, const struct origins *origins)
{
    for (uint32_t step = 0; origins && step < origins->step_count; step++) {
        if (holds(range, origins->steps[step].number))
            return true;
    }
    return !origins;
}

static bool holds_a_dispatch(struct id_range range, const struct profile *profile)
{
    if (!profile->ids_are_shuffled)
        return profile_count_ids_below(profile, range.first) < profile_count_ids_below(profile, range.last + 1);
    for (uint32_t row = 0; row < profile->dispatch_count; row++) {
        if (holds(range, profile->dispatch_ids[row]))
            return true;
    }
    return false;
}

static bool range_names_something(struct id_range range, enum filter_kind kind, const struct profile *profile)
{
    if (kind == FILTER_KERNELS)
        return range.first < profile->kernel_count;
    if (kind == FILTER_STEPS)
        return holds_a_step(range, profile_known_origins(profile));
    if (kind == FILTER_DISPATCHES)
        return holds_a_dispatch(range, profile);
    for (const struct group *group = profile->groups; group < profile->groups + profile->group_count; group++) {
        const struct gpu *gpu = &profile->gpus[group->gpu];
        if (holds(range, kind == FILTER_GPUS ? gpu->number : kind == FILTER_RANKS ? gpu->rank : group->stream))
            return true;
    }
    return false;
}

static bool check_ids(const struct id_set *ids, enum filter_kind kind, const struct profile *profile, struct error *err)
{
    for (size_t i = 0; !ids->is_everything && i < ids->count; i++) {
        if (!range_names_something(ids->ranges[i], kind, profile))
            return error_set(err, "this run has no %s %lld", filter_spelling(kind)->label,
                             (long long)ids->ranges[i].first);
    }
    return true;
}

static bool check_gpus(const char *value, const struct profile *profile, struct error *err)
{
    struct gpu_set gpus;
    bool ok = gpu_set_parse(value, &gpus, err) && check_ids(&gpus.numbers, FILTER_GPUS, profile, err);
    for (size_t i = 0; ok && i < gpus.pair_count; i++) {
        const struct ranked_gpu pair = gpus.pairs[i];
        bool is_there = false;
        for (uint32_t gpu = 0; gpu < profile->gpu_count; gpu++)
            is_there |= profile->gpus[gpu].rank == pair.rank && profile->gpus[gpu].number == pair.number;
        ok = is_there || error_set(err, "this run has no gpu %lld:%s", (long long)pair.rank,
                                   pair.number == NO_VALUE ? "?" : number_scaled(pair.number, 0, 0).text);
    }
    if (!ok && profile->gpus[0].label) {
        const char *last = profile->gpus[profile->gpu_count - 1].label;
        error_append(err, "; it has %s%s%s", profile->gpus[0].label,
                     profile->gpu_count > 2   ? " to "
                     : profile->gpu_count > 1 ? " and "
                                              : "",
                     profile->gpu_count > 1 && last ? last : "");
    }
    gpu_set_free(&gpus);
    return ok;
}

static bool check_window(const struct filter *filter, enum filter_kind kind, const struct profile *profile,
                         struct error *err)
{
    int64_t from = 0;
    int64_t to = INT64_MAX;
    if (!profile->has_starts)
        return error_set(err, "this run has no start times, so no work lies in a time window");
    if ((filter->values[FILTER_FROM] && !filter_parse_time(filter->values[FILTER_FROM], &from, err)) ||
        (filter->values[FILTER_TO] && !filter_parse_time(filter->values[FILTER_TO], &to, err)))
        return false;
    const int64_t length = profile_last_end(profile) - profile->starts[0];
    if (kind == FILTER_FROM)
        return from <= length ||
               error_set(err,
                         "this run ends after %s s; times count from its first dispatch, as the column offset does",
                         number_scaled(length, time_unit_scale(TIME_S), ALL_DECIMALS).text);
    return from < to || error_set(err, "the window ends before it starts");
}

static bool check_ranges(const struct profile *profile, struct error *err)
{
    const struct origins *origins = profile_known_origins(profile);
    return !origins || origins->node_count > FIRST_REAL_RANGE ||
           error_set(err, "no launch in this run lies in a range");
}

static bool check_id_list(const char *value, enum filter_kind kind, const struct profile *profile, struct error *err)
{
    struct id_set ids;
    const bool ok = id_set_parse(value, &ids, err) && check_ids(&ids, kind, profile, err);
    id_set_free(&ids);
    return ok;
}

static bool check_steps(const char *value, const struct profile *profile, struct error *err)
{
    /* The steps of several runs are checked once they are narrowed to one. */
    if (strstr(value, RUN_SEPARATOR) || check_id_list(value, FILTER_STEPS, profile, err))
        return true;
    const struct origins *origins = profile_known_origins(profile);
    if (origins && origins->step_count > 0) {
        error_append(err, "; its steps are %lld to %lld", (long long)origins->steps[0].number,
                     (long long)origins->steps[origins->step_count - 1].number);
    }
    return false;
}

bool filter_check_names(const struct filter *filter, enum filter_kind kind, const struct profile *profile,
                        const struct categories *categories, struct error *err)
{
    const char *value = filter->values[kind];
    if (!value)
        return true;
    switch (kind) {
    case FILTER_REGEX:
    case FILTER_EXCLUDE:
        return true;
    case FILTER_CATEGORIES:
        return check_category_names(value, categories->rules, err);
    case FILTER_GPUS:
        return check_gpus(value, profile, err);
    case FILTER_RANGE:
    case FILTER_RANGE_PATH:
        return check_ranges(profile, err);
    case FILTER_STEPS:
        return check_steps(value, profile, err);
    case FILTER_FROM:
    case FILTER_TO:
        return check_window(filter, kind, profile, err);
    default:
        return check_id_list(value, kind, profile, err);
    }
}
