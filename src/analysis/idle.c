#include "analysis/idle.h"

#include <stdlib.h>

#include "analysis/gaps.h"
#include "analysis/idle_curves.h"

/* Details that are no text of the host's. */
#define NO_DETAIL (UINT32_MAX - 1)
enum { NO_LAUNCH_CALL, FILTERED_OUT, LOST_WORK, STREAM_WAIT };

struct adder {
    const struct selection *selection;
    const struct activities *activities;
    size_t limit;
    struct activity_hints *hints; /* by thread */
    struct interner keys;         /* of the rows: a cause and a detail */
    uint32_t *touched;            /* the rows that have a part in the gap in hand */
    size_t touched_count, touched_capacity;
    struct idle_rows *out;
    bool failed;
};

const char *idle_cause_name(enum idle_cause cause)
{
    static const char *const names[IDLE_CAUSE_COUNT] = {"host", "launch", "queued", "unknown"};
    return names[cause];
}

static struct idle_row name_row(const struct adder *adder, enum idle_cause cause, uint32_t detail)
{
    static const char *const others[] = {"no launch call", FILTERED_OUT_NAME, "work not recorded",
                                         "waiting on another stream"};
    if (detail == NO_DETAIL)
        return (struct idle_row){.cause = cause};
    if (cause == IDLE_LAUNCH) {
        const char *call = index_text(adder->activities->index, detail);
        return (struct idle_row){cause, call, .kind = call_purpose(call)};
    }
    if (cause != IDLE_HOST)
        return (struct idle_row){cause, .detail = others[detail]};
    if (detail == NOTHING_RECORDED)
        return (struct idle_row){cause, .detail = NOTHING_RECORDED_NAME};
    return (struct idle_row){cause, activity_name(adder->activities, detail),
                             .kind = activity_kind(adder->activities, detail)};
}

static void add_piece(struct adder *adder, enum idle_cause cause, uint32_t detail, int64_t from, int64_t to)
{
    struct idle_rows *out = adder->out;
    uint32_t id = 0;
    if (from >= to)
        return;
    adder->failed = adder->failed || !array_reserve(&out->list, &out->capacity, out->count + 1, sizeof *out->list) ||
                    !array_reserve(&adder->touched, &adder->touched_capacity, adder->touched_count + 1, sizeof id) ||
                    !interner_add(&adder->keys, (const uint32_t[]){cause, detail}, 2 * sizeof id, &id);
    if (adder->failed)
        return;
    if (id == out->count)
        out->list[out->count++] = name_row(adder, cause, detail);
    struct idle_row *row = &out->list[id];
    if (row->current.weight == 0)
        adder->touched[adder->touched_count++] = id;
    row->current.weight += to - from;
    row->current.extra = to - from > row->longest_piece ? from + (to - from) / 2 : row->current.extra;
    row->longest_piece = MAX(row->longest_piece, to - from);
}

static void add_activity(void *adder, uint32_t activity, int64_t from, int64_t to)
{
    add_piece(adder, IDLE_HOST, activity, from, to);
}

static void split_by_call(struct adder *adder, const struct gap *gap, const struct indexed_call *call)
{
    const struct host_index *index = adder->activities->index;
    const int64_t end = gap->start + gap->duration;
    const int64_t called = MIN(MAX(call->start, gap->idle_from), end);
    const int64_t returned = MIN(MAX(call->end, gap->idle_from), end);
    const uint32_t thread = index->contexts->of_dispatch[gap->after].thread;
    /* An old library has only the calls and ranges that launch work, and those would get the blame. */
    if (index->pruning.length > 0)
        add_piece(adder, IDLE_HOST, NO_DETAIL, gap->idle_from, called);
    else
        activities_walk(&(struct activity_walk){adder->activities, thread, &adder->hints[thread], add_activity, adder},
                        gap->idle_from, called);
    add_piece(adder, IDLE_LAUNCH, call->name, called, returned);
    add_piece(adder, IDLE_QUEUED, gap->cause == GAP_STREAM_WAIT ? STREAM_WAIT : NO_DETAIL, returned, end);
}

static void close_gap(struct adder *adder, const struct gap *gap)
{
    struct idle_rows *out = adder->out;
    bool has_cause[IDLE_CAUSE_COUNT] = {false};
    for (size_t i = 0; i < adder->touched_count; i++) {
        struct idle_row *row = &out->list[adder->touched[i]];
        const struct instance part = {row->current.weight, gap->start, gap->start + gap->duration, row->current.extra,
                                      gap->after};
        row->idle += part.weight;
        row->gaps++;
        out->by_cause[row->cause] += part.weight;
        out->gaps_by_cause[row->cause] += !has_cause[row->cause];
        has_cause[row->cause] = true;
        adder->failed = adder->failed || !longest_offer(&row->longest, adder->limit, part);
        row->current.weight = row->longest_piece = 0;
    }
    out->total += gap->duration;
    adder->touched_count = 0;
}

static bool add_gap(void *context, struct gap gap)
{
    struct adder *adder = context;
    if (!gap_cut_to_span(adder->selection, adder->selection->overlap, &gap))
        return true;
    const struct indexed_call *call = index_call_of(adder->activities->index, gap.after);
    add_piece(adder, IDLE_UNKNOWN, FILTERED_OUT, gap.start, gap.idle_from);
    if (call && gap.cause != GAP_LOST_WORK)
        split_by_call(adder, &gap, call);
    else
        add_piece(adder, IDLE_UNKNOWN, call ? LOST_WORK : NO_LAUNCH_CALL, gap.idle_from, gap.start + gap.duration);
    close_gap(adder, &gap);
    return !adder->failed;
}

bool idle_compute(const struct selection *selection, const struct activities *activities, size_t limit,
                  const struct progress *progress, struct idle_rows *out, struct error *err)
{
    struct adder adder = {selection, activities, limit,
                          array_new(activities->index->contexts->thread_count, sizeof *adder.hints), .out = out};
    const bool ok = (adder.hints || error_no_memory(err)) &&
                    gaps_walk(selection, selection->overlap, progress, add_gap, &adder, err);
    for (size_t i = 0; ok && i < out->count; i++)
        longest_finish(&out->list[i].longest, limit);
    free(adder.hints);
    free(adder.touched);
    interner_free(&adder.keys);
    return ok;
}

void idle_rows_free(struct idle_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++)
        free(rows->list[i].longest.list);
    free(rows->list);
}
