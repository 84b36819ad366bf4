#include "host/attribution.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "host/fill.h"
#include "host/lost_launches.h"
#include "host/range_families.h"
#include "host/range_labels.h"

bool attribution_add_label(struct launch_contexts *contexts, const char *label, uint32_t *place)
{
    static const char zeros[LABEL_ALIGNMENT] = {0};
    const size_t length = strlen(label);
    *place = (uint32_t)(contexts->labels.length / LABEL_ALIGNMENT);
    text_append(&contexts->labels, label, length);
    text_append(&contexts->labels, zeros, LABEL_ALIGNMENT - length % LABEL_ALIGNMENT);
    return !contexts->labels.failed && contexts->labels.length / LABEL_ALIGNMENT < UINT32_MAX;
}

bool attribution_begin(struct attribution *attribution, const struct profile *profile, struct launch_contexts *contexts)
{
    static const char *const names[FIRST_REAL_RANGE] = {UNATTRIBUTED_NAME, NO_RANGE_NAME};
    *attribution = (struct attribution){.profile = profile, .contexts = contexts, .finder = {.profile = profile}};
    attribution->has_plausible_times =
        profile->dispatch_count == 0 ||
        (time_is_plausible(profile_first_start(profile)) && time_is_plausible(profile_last_end(profile)));
    contexts->of_dispatch = array_new_bulk(profile->dispatch_count, sizeof *contexts->of_dispatch);
    bool ok = contexts->of_dispatch &&
              array_reserve(&contexts->nodes, &contexts->node_capacity, FIRST_REAL_RANGE, sizeof *contexts->nodes) &&
              array_reserve(&contexts->frames, &contexts->frame_capacity, FIRST_REAL_RANGE, sizeof *contexts->frames);
    for (uint32_t i = 0; ok && i < FIRST_REAL_RANGE; i++) {
        uint32_t name = 0;
        uint32_t label = 0;
        ok = interner_add_valid(&contexts->texts, names[i], &name) && attribution_add_label(contexts, names[i], &label);
        contexts->nodes[contexts->node_count++] = (struct range_node){NO_PARENT, name, name};
        contexts->frames[contexts->frame_count++] =
            (struct range_frame){NO_PARENT, i, contexts->instance_count++, NO_TEXT, NO_TEXT, label, NO_PARENT, 0, 0};
    }
    const struct launch_context unknown = {.launched = NO_VALUE, .frame = UNATTRIBUTED, .step = NO_STEP};
    if (ok)
        fill_items(contexts->of_dispatch, 0, profile->dispatch_count, &unknown, sizeof unknown);
    return ok;
}

static bool find_process(struct attribution *attribution, int64_t process, uint32_t *id)
{
    const int64_t key[] = {(int64_t)attribution->source_count, process};
    return interner_add(&attribution->processes, key, sizeof key, id);
}

static bool add_threads(struct attribution *attribution, const struct host_events *events)
{
    struct launch_contexts *contexts = attribution->contexts;
    const size_t count = contexts->thread_count + events->threads.count;
    bool ok = array_reserve(&contexts->threads, &contexts->thread_capacity, count, sizeof *contexts->threads);
    for (uint32_t thread = 0; ok && thread < events->threads.count; thread++) {
        const struct host_thread *id = host_thread_at(events, thread);
        contexts->threads[contexts->thread_count] =
            (struct context_thread){(uint32_t)attribution->source_count - 1, 0, *id};
        ok = find_process(attribution, id->process, &contexts->threads[contexts->thread_count++].process);
    }
    return ok;
}

/* Moves a time of the host to the profile's clock. False, and counted as broken, if it lies where its distance from a
 * dispatch might not fit 64 bits. */
static bool move_to_clock(const struct attribution *attribution, const struct host_source *source, int64_t *time)
{
    const bool ok = attribution->has_plausible_times && !__builtin_add_overflow(*time, source->shift, time) &&
                    time_is_plausible(*time);
    attribution->contexts->broken += !ok;
    return ok;
}

static bool add_blocking_calls(struct attribution *attribution, const struct host_source *source, uint32_t first_thread)
{
    struct launch_contexts *contexts = attribution->contexts;
    const struct host_events *events = &source->events;
    bool ok = true;
    for (const struct host_call *call = events->blocking; ok && call < events->blocking + events->blocking_count;
         call++) {
        const bool is_wait = call_kind_of(interner_key(&events->texts, call->name)) == CALL_STREAM_WAIT;
        struct blocking_call blocking = {first_thread + call->thread, NO_VALUE, call->start, call->end, 0};
        /* A call does not say which stream is to wait, so it serves only where nothing else does. */
        if ((is_wait && events->wait_count > 0) || !move_to_clock(attribution, source, &blocking.start) ||
            !move_to_clock(attribution, source, &blocking.end))
            continue;
        ok = interner_add_valid(&contexts->texts, interner_key(&events->texts, call->name), &blocking.name) &&
             blocking_calls_add(is_wait ? &contexts->waits : &contexts->synchronisations, blocking);
    }
    for (const struct host_wait *wait = events->waits; ok && wait < events->waits + events->wait_count; wait++) {
        uint32_t process = 0;
        int64_t time = wait->time;
        if (move_to_clock(attribution, source, &time))
            ok = find_process(attribution, wait->process, &process) &&
                 blocking_calls_add(&contexts->waits, (struct blocking_call){process, wait->stream, time, time, 0});
    }
    return ok;
}

bool need_column(const struct profile *profile, uint32_t **column, uint32_t absent)
{
    const uint32_t count = profile->dispatch_count;
    if (*column)
        return true;
    *column = array_new_bulk(count, sizeof **column);
    if (*column)
        fill_items(*column, 0, count, &absent, sizeof absent);
    return *column != NULL;
}

static void attribute_dispatches(struct attribution *attribution, const struct host_source *source,
                                 uint32_t first_thread, const uint32_t *frames, const uint32_t *launch_numbers,
                                 const uint32_t *steps)
{
    const struct host_events *events = &source->events;
    for (const struct host_link *link = events->links; link < events->links + events->link_count; link++) {
        const uint32_t row = link->call == NO_CALL || link->start == NO_VALUE
                                 ? NO_DISPATCH
                                 : dispatch_finder_find(&attribution->finder, attribution->contexts, link);
        if (row == NO_DISPATCH)
            continue;
        const struct host_call *call = &events->calls[link->call];
        int64_t launched = call->start;
        const bool is_real = host_thread_at(events, call->thread)->thread != INVENTED_THREAD &&
                             move_to_clock(attribution, source, &launched);
        attribution->contexts->of_dispatch[row] = (struct launch_context){
            is_real ? launched : NO_VALUE, (uint32_t)MIN((uint64_t)call->end - (uint64_t)call->start, UINT32_MAX),
            first_thread + call->thread, frames[link->call], steps[link->call]};
        attribution->contexts->launched_count++;
        if (attribution->contexts->launch_numbers)
            attribution->contexts->launch_numbers[row] = launch_numbers[link->call];
    }
}

/* Comes before `attribute_dispatches`, after which dispatches are no longer found. */
static bool add_process_groups(struct attribution *attribution, const struct host_source *source)
{
    const struct host_events *events = &source->events;
    const uint32_t count = attribution->profile->dispatch_count;
    struct launch_contexts *contexts = attribution->contexts;
    if (events->collective_count == 0 || count == 0)
        return true;
    bool ok = need_column(attribution->profile, &contexts->process_groups, NO_TEXT);
    for (size_t i = 0; ok && i < events->collective_count; i++) {
        const struct host_collective *collective = &events->collectives[i];
        const uint32_t row = dispatch_finder_find(&attribution->finder, contexts, &collective->link);
        ok = row == NO_DISPATCH ||
             interner_add_valid(&contexts->texts, interner_key(&events->texts, collective->process_group),
                                &contexts->process_groups[row]);
    }
    return ok;
}

static bool add_lost_launches(const struct attribution *attribution, const struct host_source *source,
                              uint32_t first_thread, const uint32_t *steps)
{
    struct launch_contexts *contexts = attribution->contexts;
    bool ok = true;
    for (size_t i = 0; ok && i < source->events.lost_count; i++) {
        const struct host_call *call = &source->events.lost[i];
        int64_t time = call->start;
        ok = !move_to_clock(attribution, source, &time) ||
             blocking_calls_add(&contexts->lost_launches,
                                (struct blocking_call){contexts->threads[first_thread + call->thread].process, NO_VALUE,
                                                       time, time, steps[i]});
    }
    contexts->lost_weight += lost_launches_weigh(&source->events);
    contexts->launch_calls += source->events.launch_count;
    return ok;
}

bool attribution_add(struct attribution *attribution, const struct host_source *source, struct progress *progress,
                     struct error *err)
{
    const struct host_events *events = &source->events;
    struct launch_contexts *contexts = attribution->contexts;
    progress_begin(progress, "Finding ranges", 0);
    const uint32_t first_thread = (uint32_t)attribution->contexts->thread_count;
    uint32_t *frames = array_new_bulk(events->launch_count, sizeof *frames);
    uint32_t *launch_numbers = array_new_bulk(events->launch_count, sizeof *launch_numbers);
    uint32_t *steps = array_new_bulk(events->launch_count + events->lost_count, sizeof *steps);
    const uint32_t first_frame = (uint32_t)contexts->frame_count;
    attribution->source_count++;
    attribution->contexts->broken += events->broken;
    const bool ok =
        frames && launch_numbers && steps && dispatch_finder_begin(&attribution->finder, source) &&
        add_threads(attribution, events) && add_blocking_calls(attribution, source, first_thread) &&
        add_process_groups(attribution, source) && find_frames(attribution, events, progress, frames, launch_numbers) &&
        (contexts->span_count == 0 || need_column(attribution->profile, &contexts->launch_numbers, NO_LAUNCH_NUMBER)) &&
        add_messages(attribution, events, first_frame, frames) &&
        find_steps(attribution, source, steps, steps + events->launch_count) &&
        add_lost_launches(attribution, source, first_thread, steps + events->launch_count);
    if (ok && attribution->profile->dispatch_count > 0)
        attribute_dispatches(attribution, source, first_thread, frames, launch_numbers, steps);
    free(frames);
    free(launch_numbers);
    free(steps);
    return ok || (progress_cancelled(progress) ? error_cancelled(err) : error_no_memory(err));
}

bool attribution_finish(struct attribution *attribution)
{
    struct launch_contexts *contexts = attribution->contexts;
    blocking_calls_sort(&contexts->synchronisations);
    blocking_calls_sort(&contexts->waits);
    blocking_calls_sort(&contexts->lost_launches);
    return (attribution->step_marks.count > 0 ? list_steps(attribution) : infer_steps(attribution)) &&
           find_families(&contexts->texts, contexts->nodes, 0, contexts->node_count);
}

void attribution_free(struct attribution *attribution)
{
    dispatch_finder_free(&attribution->finder);
    interner_free(&attribution->node_keys);
    interner_free(&attribution->step_marks);
    interner_free(&attribution->processes);
}
