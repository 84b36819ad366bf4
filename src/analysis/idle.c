#include "analysis/idle.h"

#include <stdlib.h>

#include "analysis/gaps.h"
#include "base/array.h"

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
    uint32_t earlier_thread; /* see add_activity; or NO_THREAD */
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

/* Between the work of two threads, such as the forward and the backward pass, the second is not running yet. So where
 * nothing is recorded of it, the time goes to what the thread of the work before the gap was doing. */
static void add_activity(void *context, uint32_t activity, int64_t from, int64_t to)
{
    struct adder *adder = context;
    const uint32_t other = adder->earlier_thread;
    if (activity != NOTHING_RECORDED || other == NO_THREAD) {
        add_piece(adder, IDLE_HOST, activity, from, to);
        return;
    }
    adder->earlier_thread = NO_THREAD;
    activities_walk(&(struct activity_walk){adder->activities, other, &adder->hints[other], add_activity, adder}, from,
                    to);
    adder->earlier_thread = other;
}

static void split_by_call(struct adder *adder, const struct gap *gap, const struct indexed_call *call)
{
    const struct host_index *index = adder->activities->index;
    const struct launch_contexts *contexts = index->contexts;
    const int64_t end = gap->start + gap->duration;
    const int64_t called = MIN(MAX(call->start, gap->start), end);
    const int64_t returned = MIN(MAX(call->end, gap->start), end);
    const uint32_t thread = contexts->of_dispatch[gap->after].thread;
    const uint32_t earlier = index_call_of(index, gap->before) ? contexts->of_dispatch[gap->before].thread : thread;
    const bool hands_over =
        earlier != thread && contexts->threads[earlier].process == contexts->threads[thread].process;
    adder->earlier_thread = hands_over ? earlier : NO_THREAD;
    /* An old library has only the calls and ranges that launch work, and those would get the blame. */
    if (index->pruning.length > 0)
        add_piece(adder, IDLE_HOST, NO_DETAIL, gap->start, called);
    else
        activities_walk(&(struct activity_walk){adder->activities, thread, &adder->hints[thread], add_activity, adder},
                        gap->start, called);
    add_piece(adder, IDLE_LAUNCH, call->name, called, returned);
    add_piece(adder, IDLE_QUEUED, gap->cause == GAP_STREAM_WAIT ? STREAM_WAIT : NO_DETAIL, returned, end);
}

static bool close_gap(struct adder *adder, const struct gap *gap)
{
    struct idle_rows *out = adder->out;
    bool has_cause[IDLE_CAUSE_COUNT] = {false};
    for (size_t i = 0; i < adder->touched_count; i++) {
        struct idle_row *row = &out->list[adder->touched[i]];
        const struct instance part = {row->current.weight, gap->start, gap->start + gap->duration, row->current.extra,
                                      gap->after};
        row->idle += part.weight;
        row->gaps++;
        out->total += part.weight;
        out->by_cause[row->cause] += part.weight;
        out->gaps_by_cause[row->cause] += !has_cause[row->cause];
        has_cause[row->cause] = true;
        adder->failed = adder->failed || !longest_offer(&row->longest, adder->limit, part);
        row->current.weight = row->longest_piece = 0;
    }
    adder->touched_count = 0;
    return !adder->failed;
}

/* Nothing at all runs in this gap. */
static bool add_gap(void *context, struct gap gap)
{
    struct adder *adder = context;
    const struct indexed_call *call = index_call_of(adder->activities->index, gap.after);
    if (call && gap.cause != GAP_LOST_WORK)
        split_by_call(adder, &gap, call);
    else
        add_piece(adder, IDLE_UNKNOWN, call ? LOST_WORK : NO_LAUNCH_CALL, gap.start, gap.start + gap.duration);
    return close_gap(adder, &gap);
}

/* Under a filter, a gap of the selection holds real gaps, and hidden work in the rest of it. */
struct sieve {
    struct adder *inside, *edges;
    struct sieve_clock {
        struct selected_gap {
            int64_t start, end;
            int64_t hidden;
            uint32_t after;
        } * list;
        size_t count, capacity;
        size_t next; /* the first that may hold the real gap in hand */
    } * clocks;      /* by GPU; only the first if they are merged */
};

static struct sieve_clock *clock_of(const struct sieve *sieve, const struct gap *gap)
{
    const struct selection *selection = sieve->inside->selection;
    return &sieve->clocks[selection->overlap == OVERLAP_MERGED ? 0
                                                               : profile_group_of(selection->profile, gap->after)->gpu];
}

/* A window's first and last gap may lie outside the span of the work in it. */
static bool keep_selected_gap(void *context, struct gap gap)
{
    const struct sieve *sieve = context;
    const struct selection *selection = sieve->inside->selection;
    struct sieve_clock *clock = clock_of(sieve, &gap);
    const struct tally *work =
        selection->overlap == OVERLAP_MERGED ? &selection->all.tally : &selection->gpus[clock - sieve->clocks].tally;
    const int64_t start = MAX(gap.start, work->first_start);
    const int64_t end = MIN(gap.start + gap.duration, work->last_end);
    if (work->calls == 0 || start >= end)
        return true;
    if (!array_reserve(&clock->list, &clock->capacity, clock->count + 1, sizeof *clock->list))
        return false;
    clock->list[clock->count++] = (struct selected_gap){start, end, end - start, gap.after};
    return true;
}

/* Selected work bounds the real gaps too, so each lies inside one gap of the selection or outside them all. */
static bool sift_real_gap(void *context, struct gap gap)
{
    const struct sieve *sieve = context;
    const struct selection *selection = sieve->inside->selection;
    struct sieve_clock *clock = clock_of(sieve, &gap);
    while (clock->next < clock->count && clock->list[clock->next].end <= gap.start)
        clock->next++;
    if (clock->next < clock->count && clock->list[clock->next].start <= gap.start) {
        clock->list[clock->next].hidden -= gap.duration;
        return add_gap(sieve->inside, gap);
    }
    return !selection_has_but_for_window(selection, gap.after) || add_gap(sieve->edges, gap);
}

static bool begin(struct adder *adder)
{
    adder->hints = array_new(adder->activities->index->contexts->thread_count, sizeof *adder->hints);
    return adder->hints && adder->out;
}

static void finish(struct adder *adder)
{
    for (size_t i = 0; adder->out && i < adder->out->count; i++)
        longest_finish(&adder->out->list[i].longest, adder->limit);
    free(adder->hints);
    free(adder->touched);
    interner_free(&adder->keys);
}

static bool add_filtered(struct adder *adder, const struct progress *progress, struct error *err)
{
    const struct selection *selection = adder->selection;
    struct adder edges = {selection, adder->activities, 1, .out = adder->out->edges = array_new(1, sizeof *edges.out)};
    struct sieve sieve = {adder, &edges, array_new(selection->profile->gpu_count, sizeof *sieve.clocks)};
    bool ok = ((begin(&edges) && sieve.clocks) || error_no_memory(err)) &&
              gaps_walk(selection, selection->overlap, BETWEEN_SELECTED_WORK, GAPS_UNEXPLAINED, progress,
                        keep_selected_gap, &sieve, err) &&
              gaps_walk(selection, selection->overlap, BETWEEN_ANY_WORK, GAPS_BUT_FOR_SYNCHRONISATION, progress,
                        sift_real_gap, &sieve, err);
    for (uint32_t gpu = 0; sieve.clocks && gpu < selection->profile->gpu_count; gpu++) {
        for (size_t i = 0; ok && i < sieve.clocks[gpu].count; i++) {
            const struct selected_gap *gap = &sieve.clocks[gpu].list[i];
            add_piece(adder, IDLE_UNKNOWN, FILTERED_OUT, gap->start, gap->start + gap->hidden);
            ok = close_gap(adder, &(struct gap){gap->start, gap->end - gap->start, .after = gap->after}) ||
                 error_no_memory(err);
        }
        free(sieve.clocks[gpu].list);
    }
    free(sieve.clocks);
    finish(&edges);
    return ok;
}

bool idle_compute(const struct selection *selection, const struct activities *activities, size_t limit,
                  const struct progress *progress, struct idle_rows *out, struct error *err)
{
    struct adder adder = {selection, activities, limit, .out = out};
    const bool is_whole = selection->all.tally.calls == selection->profile->calls && !selection->uncut_bits;
    const bool ok = (begin(&adder) || error_no_memory(err)) &&
                    (is_whole ? gaps_walk(selection, selection->overlap, BETWEEN_ANY_WORK, GAPS_BUT_FOR_SYNCHRONISATION,
                                          progress, add_gap, &adder, err)
                              : add_filtered(&adder, progress, err));
    finish(&adder);
    return ok;
}

void idle_rows_free(struct idle_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++)
        free(rows->list[i].longest.list);
    free(rows->list);
    if (rows->edges)
        idle_rows_free(rows->edges);
    free(rows->edges);
}
