#include "analysis/gaps.h"

#include <stdlib.h>

#include "base/array.h"
#include "profile/streams.h"

#define NO_ROW UINT32_MAX

enum {
    LAUNCH_LATENCY_NS = 50000, /* work that starts this soon after its launch was not kept waiting by anything else */
    RESTART_NS = 200000,       /* a launch this soon after a synchronising call was held up by that call */
};

struct clock {
    int64_t end;      /* the latest of the selected work */
    uint32_t row;     /* which has it */
    int64_t any_end;  /* the latest of all work */
    uint32_t any_row; /* which has that */
    int64_t idle;     /* since the last selected dispatch, with nothing at all running */
    uint32_t capture; /* the latest of the selected work */
};

struct finder {
    const struct selection *selection;
    const struct launch_contexts *contexts;
    bool is_merged;
    enum gap_bounds bounds;
    enum gap_detail detail;
    struct clock *clocks; /* by GPU, then the merged one */
    bool *is_wanted;      /* by GPU: whether the filters leave it any kernel */
    struct streams streams;
    uint32_t *last_of_stream;
    bool (*take)(void *context, struct gap gap);
    void *context;
};

const char *gap_cause_name(enum gap_cause cause)
{
    static const char *const names[GAP_CAUSE_COUNT] = {"unknown",
                                                       "launched late",
                                                       "host in a synchronising call",
                                                       "waiting on another stream",
                                                       "filtered out",
                                                       "in the launch call",
                                                       "work not recorded"};
    return names[cause];
}

/* The launch came late. It was for a synchronising call if that took half the gap, or ended just before the launch. */
static void explain_lateness(const struct finder *finder, const struct launch_context *launch, struct gap *gap)
{
    gap->cause = GAP_LATE_LAUNCH;
    if (finder->detail != GAPS_EXPLAINED)
        return;
    const struct blocking_calls *calls = &finder->contexts->synchronisations;
    const int64_t gap_end = gap->start + gap->duration;
    int64_t blocked = 0;
    uint32_t last_call = NO_TEXT;
    bool ended_just_before = false;
    for (size_t i = blocking_calls_seek(calls, launch->thread, NO_VALUE, launch->launched);
         i-- > 0 && calls->list[i].owner == launch->thread && calls->list[i].end >= gap->start;) {
        const struct blocking_call *call = &calls->list[i];
        blocked += MAX(MIN(call->end, gap_end) - MAX(call->start, gap->start), 0);
        ended_just_before |= call->start <= gap->start && launch->launched - call->end <= RESTART_NS;
        last_call = last_call == NO_TEXT ? call->name : last_call;
    }
    gap->cause = ended_just_before || blocked > gap->duration / 2 ? GAP_SYNCHRONISATION : GAP_LATE_LAUNCH;
    gap->call = gap->cause == GAP_SYNCHRONISATION ? last_call : NO_TEXT;
}

static bool has_pause(const struct blocking_calls *blocking_calls, int64_t owner, int64_t stream, int64_t from,
                      int64_t to)
{
    const size_t place = blocking_calls_seek(blocking_calls, owner, stream, from);
    return place < blocking_calls->count && blocking_calls->list[place].owner == owner &&
           blocking_calls->list[place].stream == stream && blocking_calls->list[place].start <= to;
}

/* Whether the stream was told to wait since its last launch. Where the order names no stream, it is believed only if
 * the work before the gap ran on another. */
static bool was_told_to_wait(const struct finder *finder, const struct gap *gap)
{
    const struct profile *profile = finder->selection->profile;
    const struct launch_contexts *contexts = finder->contexts;
    const struct launch_context *launch = &contexts->of_dispatch[gap->after];
    const uint32_t previous = finder->last_of_stream[finder->streams.of_group[dispatch_group(profile, gap->after)]];
    const int64_t since = previous == NO_ROW ? INT64_MIN : contexts->of_dispatch[previous].launched;
    const int64_t stream = profile_group_of(profile, gap->after)->stream;
    if (contexts->waits.count == 0 || stream == NO_VALUE || (previous != NO_ROW && since == NO_VALUE))
        return false;
    return has_pause(&contexts->waits, contexts->threads[launch->thread].process, stream, since, launch->launched) ||
           (profile_group_of(profile, gap->before)->stream != stream &&
            has_pause(&contexts->waits, launch->thread, NO_VALUE, since, launch->launched));
}

static uint32_t process_of(const struct launch_contexts *contexts, uint32_t row)
{
    return contexts->threads[contexts->of_dispatch[row].thread].process;
}

/* A wait ends when the awaited work does. So some other stream must have been at work just before the gap's end: of
 * that GPU, or of another that the process uses. */
static bool was_released_by_other_stream(const struct finder *finder, const struct gap *gap)
{
    const struct profile *profile = finder->selection->profile;
    const struct launch_contexts *contexts = finder->contexts;
    const uint32_t own_gpu = profile_group_of(profile, gap->after)->gpu;
    const int64_t since = gap->start + gap->duration - LAUNCH_LATENCY_NS;
    if (finder->clocks[own_gpu].any_end >= since)
        return true;
    const int64_t rank = profile->gpus[own_gpu].rank;
    uint32_t gpu = 0;
    BISECT(gpu, own_gpu, profile->gpus[gpu].rank < rank);
    for (; gpu < profile->gpu_count && profile->gpus[gpu].rank == rank; gpu++) {
        const struct clock *clock = &finder->clocks[gpu];
        if (clock->any_end >= since && contexts->of_dispatch[clock->any_row].launched != NO_VALUE &&
            process_of(contexts, clock->any_row) == process_of(contexts, gap->after))
            return true;
    }
    return false;
}

/* Whether the process launched something between the work before the gap and the work after it, which is not there. */
static bool holds_lost_work(const struct launch_contexts *contexts, const struct gap *gap)
{
    const int64_t before = contexts->of_dispatch[gap->before].launched;
    return has_pause(&contexts->lost_launches, process_of(contexts, gap->after), NO_VALUE,
                     before != NO_VALUE ? before : gap->start, contexts->of_dispatch[gap->after].launched);
}

static void explain(const struct finder *finder, int64_t idle, struct gap *gap)
{
    const struct launch_context *launch = &finder->contexts->of_dispatch[gap->after];
    if (idle < gap->duration - idle) {
        gap->cause = GAP_FILTERED;
        return;
    }
    if (launch->launched == NO_VALUE)
        return;
    /* How far into the gap the launch began and was complete. A call that lasts beyond the gap may be launching a whole
     * graph, so it counts only if it began in the gap. */
    const int64_t gap_end = gap->start + gap->duration;
    const int64_t returned = launch->launched + launch->call_ns;
    const bool returns_in_time = returned <= gap_end + LAUNCH_LATENCY_NS;
    const int64_t began = MAX(launch->launched - gap->start, 0);
    const int64_t in_call = returns_in_time || began > 0 ? MIN(returned, gap_end) - gap->start - began : 0;
    const int64_t late = (returns_in_time ? MIN(returned, gap_end) : launch->launched) - gap->start;
    if (holds_lost_work(finder->contexts, gap))
        gap->cause = GAP_LOST_WORK;
    else if (launch->call_ns > LAUNCH_LATENCY_NS && in_call > gap->duration - in_call)
        gap->cause = GAP_LAUNCH_CALL;
    else if (late > 0 && (late >= gap->duration - late || gap->duration - late <= LAUNCH_LATENCY_NS))
        explain_lateness(finder, launch, gap);
    else if (was_released_by_other_stream(finder, gap) && was_told_to_wait(finder, gap))
        gap->cause = GAP_STREAM_WAIT;
}

static bool take_gap(const struct finder *finder, const struct clock *clock, uint32_t row, int64_t until)
{
    struct gap gap = {clock->end, until - clock->end, clock->row, row, GAP_UNKNOWN, NO_TEXT};
    const int64_t start = MAX(gap.start, finder->selection->from);
    const int64_t end = MIN(gap.start + gap.duration, finder->selection->to);
    if (start >= end)
        return true;
    /* The cause is that of the whole gap, however little of it the window shows. */
    if (finder->detail != GAPS_UNEXPLAINED)
        explain(finder, clock->idle, &gap);
    gap.start = start;
    gap.duration = end - start;
    return finder->take(finder->context, gap);
}

/* Every dispatch is walked, selected or not, since what is hidden may explain a gap. */
static bool take_dispatch(const struct finder *finder, uint32_t row)
{
    const struct selection *selection = finder->selection;
    const struct profile *profile = selection->profile;
    const struct index_block *block = profile_block(profile, row >> profile->block_bits);
    const uint32_t group = profile->launch_groups[block_launch_at(block, row - block->first)];
    struct clock *own = &finder->clocks[profile->groups[group].gpu];
    const bool takes_any = finder->bounds == BETWEEN_ANY_WORK;
    const bool is_left_out = takes_any && !finder->is_wanted[own - finder->clocks];
    struct clock *clock = finder->is_merged && !is_left_out ? &finder->clocks[profile->gpu_count] : own;
    const int64_t start = block_start_at(block, row - block->first);
    const int64_t end = start + block_duration_at(block, row - block->first);
    bool ok = true;
    clock->idle += clock->row != NO_ROW && start > clock->any_end ? start - clock->any_end : 0;
    /* Work outside the window counts too, since it bounds the gaps at the window's edges. */
    if (takes_any ? !is_left_out : selection_has_but_for_window(selection, row)) {
        const uint32_t capture = profile->restart_count > 0 ? profile_capture_of(profile, row) : 0;
        ok = clock->row == NO_ROW || start <= clock->end || capture > clock->capture ||
             take_gap(finder, clock, row, start);
        clock->capture = MAX(clock->capture, capture);
        clock->idle = 0;
        clock->row = end >= clock->end ? row : clock->row;
        clock->end = MAX(clock->end, end);
    }
    own->any_row = end >= own->any_end ? row : own->any_row;
    own->any_end = MAX(own->any_end, end);
    clock->any_end = MAX(clock->any_end, end);
    finder->last_of_stream[finder->streams.of_group[group]] = row;
    return ok;
}

bool gaps_walk(const struct selection *selection, enum overlap overlap, enum gap_bounds bounds, enum gap_detail detail,
               const struct progress *progress, bool (*take)(void *context, struct gap gap), void *context,
               struct error *err)
{
    const struct profile *profile = selection->profile;
    if (!profile->has_starts)
        return true;
    struct finder finder = {selection,
                            NULL,
                            overlap == OVERLAP_MERGED,
                            bounds,
                            detail,
                            array_new((size_t)profile->gpu_count + 1, sizeof *finder.clocks),
                            selection_kept_gpus(selection),
                            .last_of_stream = array_new(profile->group_count, sizeof *finder.last_of_stream),
                            .take = take,
                            .context = context};
    bool ok = ((finder.clocks && finder.is_wanted && finder.last_of_stream && streams_list(profile, &finder.streams)) ||
               error_no_memory(err)) &&
              profile_launch_contexts(profile, NULL, &finder.contexts, err);
    for (uint32_t gpu = 0; ok && gpu <= profile->gpu_count; gpu++)
        finder.clocks[gpu] = (struct clock){.end = INT64_MIN, .row = NO_ROW, .any_end = INT64_MIN};
    for (uint32_t stream = 0; ok && stream < finder.streams.count; stream++)
        finder.last_of_stream[stream] = NO_ROW;
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++)
        ok = row % BLOCK_MAX_DISPATCHES == 0 && progress_cancelled(progress)
                 ? error_cancelled(err)
                 : take_dispatch(&finder, row) || error_no_memory(err);
    free(finder.clocks);
    free(finder.is_wanted);
    free(finder.last_of_stream);
    streams_free(&finder.streams);
    return ok;
}
