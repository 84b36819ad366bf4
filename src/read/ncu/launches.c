#include "read/ncu/launches.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"
#include "names/demangle.h"
#include "profile/counter_names.h"

enum { SUMMARY_ROWS = 3 }; /* the mean, the lowest and the highest */

#define TOO_LONG "its durations add up to more than 292 years, so they are damaged; collect it again"

struct ncu_launch *ncu_launches_add(struct ncu_launches *launches, const char *name, bool is_summary)
{
    struct ncu_launch launch = {
        .id = NO_VALUE,
        .process = NO_VALUE,
        .device = NO_VALUE,
        .stream = NO_VALUE,
        .invocations = NO_VALUE,
        .grid = UNKNOWN_EXTENT,
        .block = UNKNOWN_EXTENT,
        .first_label = (uint32_t)launches->label_count,
    };
    launch.row = counters_add_row(&launches->counters, 1);
    for (int bound = 1; is_summary && bound < SUMMARY_ROWS; bound++)
        counters_add_row(&launches->counters, 0);
    char *plain = demangle_kernel(name);
    launches->counters.failed |=
        !plain || !interner_add(&launches->names, plain, strlen(plain), &launch.name) ||
        !array_reserve(&launches->list, &launches->capacity, launches->count + 1, sizeof launch);
    free(plain);
    if (launches->counters.failed)
        return NULL;
    launches->list[launches->count] = launch;
    return &launches->list[launches->count++];
}

void ncu_launches_add_range(struct ncu_launches *launches, const char *label)
{
    launches->counters.failed |= !array_reserve(&launches->labels, &launches->label_capacity, launches->label_count + 1,
                                                sizeof *launches->labels);
    if (launches->counters.failed)
        return;
    launches->labels[launches->label_count++] = host_text(&launches->host, label, strlen(label));
    launches->list[launches->count - 1].label_count++;
}

/* Links are @section:ID:WORDS@, @url:WORDS:ADDRESS@ and @metric:NAME:WORDS@. */
static void add_without_markup(struct text *out, const char *text)
{
    for (const char *open = NULL; (open = strchr(text, '@'));) {
        const char *close = strchr(open + 1, '@');
        const char *first = open + 1 + strspn(open + 1, "abcdefghijklmnopqrstuvwxyz");
        if (!close || *first != ':') {
            text_append(out, text, (size_t)(open + 1 - text));
            text = open + 1;
            continue;
        }
        const char *second = first + 1 + strcspn(first + 1, ":@");
        const bool words_come_first = string_starts_with(open, "@url:") || second == close;
        text_append(out, text, (size_t)(open - text));
        text_append(out, words_come_first ? first + 1 : second + 1,
                    (size_t)(words_come_first ? second - first - 1 : close - second - 1));
        text = close + 1;
    }
    text_add(out, text);
}

void ncu_launches_add_advice(struct ncu_launches *launches, uint32_t row, const char *title, const char *text,
                             struct speedup speedup)
{
    struct text plain = {0};
    add_without_markup(&plain, text);
    for (size_t i = 0; i < plain.length; i++)
        plain.data[i] = plain.data[i] == '\n' ? ' ' : plain.data[i];
    if (plain.length > 0) {
        const double saved_pct = speedup_settle(speedup, &plain);
        counters_add_advice(&launches->counters, row, title, text_string(&plain), saved_pct);
    }
    text_free(&plain);
}

static int64_t whole(double value)
{
    return value >= 0 && value < LARGEST_WHOLE ? llround(value) : NO_VALUE;
}

static int64_t integer_of(const struct ncu_launches *launches, const char *counter, uint32_t row)
{
    return whole(counters_number(&launches->counters, counter, row));
}

/* A hand-made list of metrics may lack the duration and still have cycles and their rate. */
static double duration_of(const struct counters *counters, uint32_t row)
{
    static const char *const clocks[][2] = {
        {"sm__cycles_elapsed.avg", "sm__cycles_elapsed.avg.per_second"},
        {"smsp__cycles_elapsed.avg", "smsp__cycles_elapsed.avg.per_second"},
        {"gpc__cycles_elapsed.avg", "gpc__cycles_elapsed.avg.per_second"},
        {"gpc__cycles_elapsed.max", "gpc__cycles_elapsed.avg.per_second"},
    };
    double ns = counters_number(counters, COUNTER_DURATION, row);
    ns = isnan(ns) ? counters_number(counters, "gpu__time_duration.avg", row) : ns;
    for (size_t i = 0; !isfinite(ns) && i < COUNT_OF(clocks); i++)
        ns = counters_number(counters, clocks[i][0], row) / counters_number(counters, clocks[i][1], row) * 1e9;
    return ns;
}

static bool declare_group(struct ncu_launches *launches, const struct ncu_launch *launch, struct builder *out,
                          struct error *err)
{
    const uint32_t row = launch->row;
    counters_supply(&launches->counters, COUNTER_GRID_SIZE, row, extent_size(&launch->grid));
    counters_supply(&launches->counters, COUNTER_BLOCK_SIZE, row, extent_size(&launch->block));
    const struct shape shape = shape_of_kernel(
        launch->grid, launch->block, integer_of(launches, COUNTER_REGISTERS, row),
        integer_of(launches, COUNTER_STATIC_SHARED, row), integer_of(launches, COUNTER_DYNAMIC_SHARED, row));
    const struct group_description group = {
        .kernel = interner_key(&launches->names, launch->name),
        .gpu_number = launch->device != NO_VALUE ? launch->device : integer_of(launches, COUNTER_DEVICE_INDEX, row),
        .gpu_model = counters_string(&launches->counters, COUNTER_DEVICE_NAME, row),
        .model_tells_gpus_apart = true,
        .stream = launch->stream,
        .shape = &shape,
        .first_row = row,
        .row_count = launch->invocations != NO_VALUE ? SUMMARY_ROWS : 1,
    };
    return builder_add_group(out, &group, err);
}

static bool add_summary(const struct counters *counters, const struct ncu_launch *launch, uint32_t group,
                        struct builder *out, struct error *err)
{
    struct tally tally = TALLY_EMPTY;
    const int64_t shortest = whole(counters_number(counters, COUNTER_DURATION, launch->row + 1));
    const int64_t longest = whole(counters_number(counters, COUNTER_DURATION, launch->row + 2));
    tally.calls = launch->invocations;
    const double total = duration_of(counters, launch->row) * (double)tally.calls;
    if (isfinite(total) && total >= LARGEST_WHOLE)
        return error_set(err, TOO_LONG);
    tally.total = MAX(whole(total), 0);
    if (shortest >= 0 && longest >= shortest) {
        tally.shortest = shortest;
        tally.longest = longest;
    }
    return builder_add_summary(out, group, &tally, err);
}

static int compare_launches(const void *first, const void *second, void *by_id)
{
    const struct ncu_launch *a = first;
    const struct ncu_launch *b = second;
    const int64_t left = *(const bool *)by_id ? a->id : a->process;
    const int64_t right = *(const bool *)by_id ? b->id : b->process;
    return left != right ? COMPARE(left, right) : COMPARE(a->row, b->row);
}

/* Sorts by the file's ids if they are unique, and returns a new array of them. Otherwise sorts as ncu numbers
 * launches. */
static int64_t *sort_launches(struct ncu_launches *launches)
{
    bool by_id = true;
    qsort_r(launches->list, launches->count, sizeof *launches->list, compare_launches, &by_id);
    const bool has_ids = launches->list[0].id >= 0;
    by_id = has_ids;
    for (size_t i = 1; i < launches->count; i++)
        by_id &= launches->list[i].id != launches->list[i - 1].id;
    for (size_t i = 0; has_ids && !by_id && i < launches->count; i++)
        launches->list[i].process = 0; /* several runs in one file stay in the file's order */
    if (!by_id)
        qsort_r(launches->list, launches->count, sizeof *launches->list, compare_launches, &by_id);
    int64_t *ids = by_id ? array_new(launches->count, sizeof *ids) : NULL;
    launches->counters.failed |= by_id && !ids;
    for (size_t i = 0; ids && i < launches->count; i++)
        ids[i] = launches->list[i].id;
    return ids;
}

bool ncu_launches_finish(struct ncu_launches *launches, struct builder *out, struct error *err)
{
    if (launches->count == 0 && !launches->counters.failed)
        return error_set(err, "no kernel launches in it; check ncu's kernel filter, and that it may read the counters");
    int64_t *ids = launches->count > 0 ? sort_launches(launches) : NULL;
    size_t untimed = 0;
    int64_t clock = 0;
    bool ok = true;
    for (uint32_t i = 0; ok && !launches->counters.failed && i < launches->count; i++) {
        const struct ncu_launch *launch = &launches->list[i];
        const int64_t duration = whole(duration_of(&launches->counters, launch->row));
        const struct dispatch dispatch = {.start = clock, .duration = MAX(duration, 0), .group = i, .tag = i};
        untimed += duration == NO_VALUE;
        if (launches->label_count > 0)
            host_add_labelled(&launches->host,
                              (struct host_link){clock, dispatch.duration, NO_VALUE, NO_VALUE, 0, 0, NO_CALL},
                              launches->labels + launch->first_label, launch->label_count, RANGE_MARKED);
        ok = declare_group(launches, launch, out, err) &&
             (launch->invocations != NO_VALUE ? add_summary(&launches->counters, launch, i, out, err)
                                              : builder_add_dispatch(out, dispatch, err));
        /* Launches that are laid end to end keep their order, and each has an elapsed time equal to its duration. */
        if (ok && __builtin_add_overflow(clock, dispatch.duration + 1, &clock))
            ok = error_set(err, TOO_LONG);
    }
    if (untimed == launches->count)
        builder_note(out, NOTE_REMARK, "it holds no durations; add " COUNTER_DURATION " to ncu's --metrics for those");
    else if (untimed > 0)
        builder_note(out, NOTE_LOST_WORK, "%s launches have no duration, and add nothing to the times",
                     number_count((int64_t)untimed).text);
    builder_take_measurements(out, &launches->counters);
    builder_take_ids(out, ids);
    ok = ok && (host_sources_take(builder_host_sources(out), &launches->host, NO_VALUE) || error_no_memory(err));
    builder_set_timing(out, untimed < launches->count ? TIMING_DURATIONS : TIMING_NONE);
    if (ok && launches->count > 0 && launches->list[0].invocations == NO_VALUE)
        builder_note(out, NOTE_REMARK,
                     "a counter profile runs each launch alone and has no start times, so elapsed equals total");
    return ok;
}

void ncu_launches_free(struct ncu_launches *launches)
{
    counters_free(&launches->counters);
    interner_free(&launches->names);
    free(launches->list);
    free(launches->labels);
    host_events_free(&launches->host);
}
