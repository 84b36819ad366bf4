#include "analysis/api_calls.h"

#include <stdlib.h>

#include "analysis/host_choice.h"
#include "analysis/idle_curves.h"

enum { CALLS_PER_CANCEL_CHECK = 1 << 16 };

struct adder {
    struct host_choice choice;
    struct idle_curves curves;
    size_t limit;
    uint32_t *rows;  /* by text, plus one */
    bool *is_chosen; /* by call */
    struct api_rows *out;
};

int64_t queued_time(const struct profile *profile, const struct host_index *index, uint32_t dispatch)
{
    const struct indexed_call *call = index_call_of(index, dispatch);
    return call && dispatch_start(profile, dispatch) >= call->end ? dispatch_start(profile, dispatch) - call->end
                                                                  : NO_VALUE;
}

static struct api_row *row_of(const struct adder *adder, uint32_t name)
{
    struct api_rows *out = adder->out;
    if (adder->rows[name] == 0) {
        if (!array_reserve(&out->list, &out->capacity, out->count + 1, sizeof *out->list))
            return NULL;
        out->list[out->count++] = (struct api_row){name, .gpu_idle = NO_VALUE};
        adder->rows[name] = (uint32_t)out->count;
    }
    return &out->list[adder->rows[name] - 1];
}

static bool add_call(struct adder *adder, uint32_t process, uint32_t place)
{
    const struct indexed_call *call = &adder->choice.index->calls[place];
    int64_t start = call->start;
    int64_t end = call->end;
    adder->is_chosen[place] =
        (call->launches ? adder->is_chosen[place] : host_choice_has_other(&adder->choice, process, call->around)) &&
        cut_to_window(adder->choice.selection, &start, &end);
    if (!adder->is_chosen[place])
        return true;
    struct api_row *row = row_of(adder, call->name);
    if (!row)
        return false;
    const int64_t idle = idle_between(&adder->curves, process, start, end);
    row->durations.count++;
    row->gpu_idle = row->gpu_idle == NO_VALUE && idle != NO_VALUE ? 0 : row->gpu_idle;
    number_add(&row->gpu_idle, idle);
    row->held_up_calls += call->waits_for_queue;
    number_add(&row->held_up, call->waits_for_queue ? end - start : 0);
    return longest_offer(&row->longest, adder->limit, (struct instance){end - start, start, end, idle, place});
}

static bool add_calls(struct adder *adder, const struct progress *progress, struct error *err)
{
    const struct host_index *index = adder->choice.index;
    const struct profile *profile = adder->choice.selection->profile;
    for (uint32_t row = 0; row < profile->dispatch_count; row++) {
        if (index->call_of_dispatch[row] != NO_CALL && host_choice_has_dispatch(&adder->choice, row))
            adder->is_chosen[index->call_of_dispatch[row]] = true;
    }
    bool ok = true;
    for (size_t thread = 0; ok && thread < index->contexts->thread_count; thread++) {
        for (uint32_t place = index->threads[thread].calls.first; ok && place < index->threads[thread].calls.end;
             place++)
            ok = place % CALLS_PER_CANCEL_CHECK == 0 && progress_cancelled(progress)
                     ? error_cancelled(err)
                     : add_call(adder, index->contexts->threads[thread].process, place) || error_no_memory(err);
    }
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++) {
        const int64_t queued = queued_time(profile, index, row);
        if (queued == NO_VALUE || !adder->is_chosen[index->call_of_dispatch[row]] ||
            !host_choice_has_dispatch(&adder->choice, row))
            continue;
        struct api_row *own = &adder->out->list[adder->rows[index_call_of(index, row)->name] - 1];
        own->queued_count++;
        number_add(&own->queued, queued);
    }
    return ok;
}

static bool find_spreads(const struct adder *adder)
{
    const struct host_index *index = adder->choice.index;
    struct api_rows *out = adder->out;
    size_t *ends = array_new(out->count + 1, sizeof *ends); /* by row: where its durations end, once they are all in */
    for (size_t i = 0; ends && i < out->count; i++)
        ends[i + 1] = ends[i] + (size_t)out->list[i].durations.count;
    int64_t *durations = ends ? array_new_bulk(ends[out->count], sizeof *durations) : NULL;
    for (size_t place = 0; durations && place < index->call_count; place++) {
        struct indexed_call call = index->calls[place];
        if (adder->is_chosen[place] && cut_to_window(adder->choice.selection, &call.start, &call.end))
            durations[ends[adder->rows[call.name] - 1]++] = call.end - call.start;
    }
    for (size_t i = 0; durations && i < out->count; i++) {
        struct api_row *row = &out->list[i];
        row->durations = spread_of(durations + ends[i] - row->durations.count, (size_t)row->durations.count);
        out->total = row->durations.total == NO_VALUE ? NO_VALUE : out->total;
        number_add(&out->total, row->durations.total);
        longest_finish(&row->longest, adder->limit);
    }
    const bool ok = durations != NULL;
    free(ends);
    free(durations);
    return ok;
}

bool api_compute(const struct selection *selection, struct scope scope, const struct host_index *index, size_t limit,
                 const struct progress *progress, struct api_rows *out, struct error *err)
{
    struct adder adder = {.limit = limit,
                          .rows = array_new(index->texts.count, sizeof *adder.rows),
                          .is_chosen = array_new(index->call_count, sizeof *adder.is_chosen),
                          .out = out};
    const bool ok = ((adder.rows && adder.is_chosen && host_choice_make(selection, scope, index, &adder.choice)) ||
                     error_no_memory(err)) &&
                    idle_curves_make(selection, index, progress, &adder.curves, err) &&
                    add_calls(&adder, progress, err) && (find_spreads(&adder) || error_no_memory(err));
    host_choice_free(&adder.choice);
    idle_curves_free(&adder.curves);
    free(adder.rows);
    free(adder.is_chosen);
    return ok;
}

void api_rows_free(struct api_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++)
        free(rows->list[i].longest.list);
    free(rows->list);
}

bool launch_times_compute(const struct selection *selection, const struct host_index *index,
                          const struct progress *progress, struct launch_times **out, struct error *err)
{
    const struct profile *profile = selection->profile;
    struct launch_times *kernels = *out = array_new(profile->kernel_count, sizeof *kernels);
    size_t *firsts = array_new((size_t)profile->kernel_count + 1, sizeof *firsts);
    for (uint32_t kernel = 0; firsts && !profile->is_summary && kernel < profile->kernel_count; kernel++)
        firsts[kernel + 1] = firsts[kernel] + (size_t)selection->kernels[kernel].tally.calls;
    int64_t *calls = firsts ? array_new_bulk(firsts[profile->kernel_count], sizeof *calls) : NULL;
    int64_t *queued = firsts ? array_new_bulk(firsts[profile->kernel_count], sizeof *queued) : NULL;
    bool ok = (kernels && calls && queued) || error_no_memory(err);
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++) {
        const struct indexed_call *call = selection_has(selection, row) ? index_call_of(index, row) : NULL;
        const uint32_t kernel = profile_group_of(profile, row)->kernel;
        if (call)
            calls[firsts[kernel] + (size_t)kernels[kernel].calls.count++] = call->end - call->start;
        if (call && queued_time(profile, index, row) != NO_VALUE)
            queued[firsts[kernel] + (size_t)kernels[kernel].queued.count++] = queued_time(profile, index, row);
        ok = row % CALLS_PER_CANCEL_CHECK != 0 || !progress_cancelled(progress) || error_cancelled(err);
    }
    for (uint32_t kernel = 0; ok && kernel < profile->kernel_count; kernel++)
        kernels[kernel] =
            (struct launch_times){spread_of(calls + firsts[kernel], (size_t)kernels[kernel].calls.count),
                                  spread_of(queued + firsts[kernel], (size_t)kernels[kernel].queued.count)};
    free(firsts);
    free(calls);
    free(queued);
    return ok;
}
