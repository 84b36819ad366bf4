#include "host/attribution.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "host/lost_launches.h"
#include "host/range_labels.h"

/* So many names that differ only in their numbers are taken to be counting. Fewer may be the layers or GPUs of a model.
 */
enum { SMALLEST_FAMILY = 10 };

bool attribution_add_label(struct origins *origins, const char *label, uint32_t *place)
{
    static const char zeros[LABEL_ALIGNMENT] = {0};
    const size_t length = strlen(label);
    *place = (uint32_t)(origins->labels.length / LABEL_ALIGNMENT);
    text_append(&origins->labels, label, length);
    text_append(&origins->labels, zeros, LABEL_ALIGNMENT - length % LABEL_ALIGNMENT);
    return !origins->labels.failed && origins->labels.length / LABEL_ALIGNMENT < UINT32_MAX;
}

bool attribution_begin(struct attribution *attribution, const struct profile *profile, struct origins *origins)
{
    static const char *const names[FIRST_REAL_RANGE] = {UNATTRIBUTED_NAME, NO_RANGE_NAME};
    *attribution = (struct attribution){.profile = profile, .origins = origins, .finder = {.profile = profile}};
    attribution->has_plausible_times = profile->dispatch_count == 0 || (time_is_plausible(profile->starts[0]) &&
                                                                        time_is_plausible(profile_last_end(profile)));
    origins->of_dispatch = array_new_bulk(profile->dispatch_count, sizeof *origins->of_dispatch);
    bool ok = origins->of_dispatch &&
              array_reserve(&origins->nodes, &origins->node_capacity, FIRST_REAL_RANGE, sizeof *origins->nodes) &&
              array_reserve(&origins->frames, &origins->frame_capacity, FIRST_REAL_RANGE, sizeof *origins->frames);
    for (uint32_t i = 0; ok && i < FIRST_REAL_RANGE; i++) {
        uint32_t name = 0;
        uint32_t label = 0;
        ok = interner_add_valid(&origins->texts, names[i], &name) && attribution_add_label(origins, names[i], &label);
        origins->nodes[origins->node_count++] = (struct range_node){NO_PARENT, name, name};
        origins->frames[origins->frame_count++] =
            (struct range_frame){NO_PARENT, i, origins->instance_count++, NO_TEXT, label, NO_PARENT};
    }
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++)
        origins->of_dispatch[row] = (struct origin){.launched = NO_VALUE, .frame = UNATTRIBUTED, .step = NO_STEP};
    return ok;
}

static bool find_process(struct attribution *attribution, int64_t process, uint32_t *id)
{
    const int64_t key[] = {(int64_t)attribution->source_count, process};
    return interner_add(&attribution->processes, key, sizeof key, id);
}

static bool add_threads(struct attribution *attribution, const struct host_events *events)
{
    struct origins *origins = attribution->origins;
    const size_t count = origins->thread_count + events->threads.count;
    bool ok = array_reserve(&origins->thread_processes, &origins->thread_process_capacity, count,
                            sizeof *origins->thread_processes) &&
              array_reserve(&origins->threads, &origins->thread_capacity, count, sizeof *origins->threads);
    for (uint32_t thread = 0; ok && thread < events->threads.count; thread++) {
        const struct host_thread *id = host_thread_at(events, thread);
        origins->threads[origins->thread_count] = (struct origin_thread){(uint32_t)attribution->source_count - 1, *id};
        ok = find_process(attribution, id->process, &origins->thread_processes[origins->thread_count++]);
    }
    return ok;
}

/* Moves a time of the host to the profile's clock. False, and counted as broken, if it lies where its distance from a
 * dispatch might not fit 64 bits. */
static bool move_to_clock(const struct attribution *attribution, const struct host_source *source, int64_t *time)
{
    const bool ok = attribution->has_plausible_times && !__builtin_add_overflow(*time, source->shift, time) &&
                    time_is_plausible(*time);
    attribution->origins->broken += !ok;
    return ok;
}

static bool add_pauses(struct attribution *attribution, const struct host_source *source, uint32_t first_thread)
{
    struct origins *origins = attribution->origins;
    const struct host_events *events = &source->events;
    bool ok = true;
    for (const struct host_call *call = events->blocking; ok && call < events->blocking + events->blocking_count;
         call++) {
        const bool is_wait = call_kind_of(interner_key(&events->texts, call->name)) == CALL_STREAM_WAIT;
        struct pause pause = {first_thread + call->thread, NO_VALUE, call->start, call->end, 0};
        /* A call does not say which stream is to wait, so it serves only where nothing else does. */
        if ((is_wait && events->wait_count > 0) || !move_to_clock(attribution, source, &pause.start) ||
            !move_to_clock(attribution, source, &pause.end))
            continue;
        ok = interner_add_valid(&origins->texts, interner_key(&events->texts, call->name), &pause.name) &&
             pauses_add(is_wait ? &origins->waits : &origins->synchronisations, pause);
    }
    for (const struct host_wait *wait = events->waits; ok && wait < events->waits + events->wait_count; wait++) {
        uint32_t process = 0;
        int64_t time = wait->time;
        if (move_to_clock(attribution, source, &time))
            ok = find_process(attribution, wait->process, &process) &&
                 pauses_add(&origins->waits, (struct pause){process, wait->stream, time, time, 0});
    }
    return ok;
}

/* Makes a column by dispatch that few profiles need, full of `absent`, unless it exists. False when memory runs out. */
static bool need_column(const struct attribution *attribution, uint32_t **column, uint32_t absent)
{
    const uint32_t count = attribution->profile->dispatch_count;
    if (*column)
        return true;
    *column = array_new_bulk(count, sizeof **column);
    for (uint32_t row = 0; *column && row < count; row++)
        (*column)[row] = absent;
    return *column != NULL;
}

static void attribute_dispatches(struct attribution *attribution, const struct host_source *source,
                                 uint32_t first_thread, const uint32_t *frames, const uint32_t *launch_numbers,
                                 const uint32_t *steps)
{
    const struct host_events *events = &source->events;
    for (const struct host_link *link = events->links; link < events->links + events->link_count; link++) {
        const uint32_t row = link->call == NO_CALL || link->start == NO_VALUE
                                 ? NO_DISPATCH_FOUND
                                 : dispatch_finder_find(&attribution->finder, attribution->origins, link);
        if (row == NO_DISPATCH_FOUND)
            continue;
        const struct host_call *call = &events->calls[link->call];
        int64_t launched = call->start;
        const bool is_real = host_thread_at(events, call->thread)->thread != INVENTED_THREAD &&
                             move_to_clock(attribution, source, &launched);
        attribution->origins->of_dispatch[row] = (struct origin){
            is_real ? launched : NO_VALUE, (uint32_t)MIN((uint64_t)call->end - (uint64_t)call->start, UINT32_MAX),
            first_thread + call->thread, frames[link->call], steps[link->call]};
        attribution->origins->launched_count++;
        if (attribution->origins->launch_numbers)
            attribution->origins->launch_numbers[row] = launch_numbers[link->call];
    }
}

/* Comes before `attribute_dispatches`, after which dispatches are no longer found. */
static bool add_process_groups(struct attribution *attribution, const struct host_source *source)
{
    const struct host_events *events = &source->events;
    const uint32_t count = attribution->profile->dispatch_count;
    struct origins *origins = attribution->origins;
    if (events->collective_count == 0 || count == 0)
        return true;
    bool ok = need_column(attribution, &origins->process_groups, NO_TEXT);
    for (size_t i = 0; ok && i < events->collective_count; i++) {
        const struct host_collective *collective = &events->collectives[i];
        const uint32_t row = dispatch_finder_find(&attribution->finder, origins, &collective->link);
        ok = row == NO_DISPATCH_FOUND ||
             interner_add_valid(&origins->texts, interner_key(&events->texts, collective->process_group),
                                &origins->process_groups[row]);
    }
    return ok;
}

static bool add_lost_launches(const struct attribution *attribution, const struct host_source *source,
                              uint32_t first_thread, const uint32_t *steps)
{
    struct origins *origins = attribution->origins;
    bool ok = true;
    for (size_t i = 0; ok && i < source->events.lost_count; i++) {
        const struct host_call *call = &source->events.lost[i];
        int64_t time = call->start;
        ok = !move_to_clock(attribution, source, &time) ||
             pauses_add(&origins->lost_launches, (struct pause){origins->thread_processes[first_thread + call->thread],
                                                                NO_VALUE, time, time, steps[i]});
    }
    origins->lost_weight += lost_launches_weigh(&source->events);
    origins->launch_calls += source->events.launch_count;
    return ok;
}

bool attribution_add(struct attribution *attribution, const struct host_source *source, struct progress *progress,
                     struct error *err)
{
    const struct host_events *events = &source->events;
    struct origins *origins = attribution->origins;
    progress_begin(progress, "Finding ranges", 0);
    const uint32_t first_thread = (uint32_t)attribution->origins->thread_count;
    uint32_t *frames = array_new_bulk(events->launch_count, sizeof *frames);
    uint32_t *launch_numbers = array_new_bulk(events->launch_count, sizeof *launch_numbers);
    uint32_t *steps = array_new_bulk(events->launch_count + events->lost_count, sizeof *steps);
    attribution->source_count++;
    attribution->origins->broken += events->broken;
    const bool ok =
        frames && launch_numbers && steps && dispatch_finder_begin(&attribution->finder, source) &&
        add_threads(attribution, events) && add_pauses(attribution, source, first_thread) &&
        add_process_groups(attribution, source) && find_frames(attribution, events, progress, frames, launch_numbers) &&
        (origins->span_count == 0 || need_column(attribution, &origins->launch_numbers, NO_LAUNCH_NUMBER)) &&
        find_steps(attribution, source, steps, steps + events->launch_count) &&
        add_lost_launches(attribution, source, first_thread, steps + events->launch_count);
    if (ok && attribution->profile->dispatch_count > 0)
        attribute_dispatches(attribution, source, first_thread, frames, launch_numbers, steps);
    free(frames);
    free(launch_numbers);
    free(steps);
    return ok || (progress_cancelled(progress) ? error_cancelled(err) : error_no_memory(err));
}

static bool find_families(struct origins *origins)
{
    const uint32_t text_count = origins->texts.count;
    struct interner families = {0};
    struct text family = {0};
    uint32_t *family_of_name = array_new(text_count, sizeof *family_of_name); /* plus one */
    uint32_t *sizes = array_new(text_count, sizeof *sizes);
    bool ok = family_of_name && sizes;
    for (const struct range_node *node = origins->nodes; ok && node < origins->nodes + origins->node_count; node++) {
        if (family_of_name[node->name] > 0)
            continue;
        uint32_t id = 0;
        text_truncate(&family, 0);
        const char *name = origins_text(origins, node->name);
        label_add_family(name, strlen(name), &family);
        ok = !family.failed && interner_add(&families, family.data, family.length, &id);
        family_of_name[node->name] = id + 1;
        sizes[id] += ok && label_numbers_a_step(name) ? SMALLEST_FAMILY : 1;
    }
    for (struct range_node *node = origins->nodes; ok && node < origins->nodes + origins->node_count; node++) {
        const uint32_t id = family_of_name[node->name] - 1;
        ok = sizes[id] < SMALLEST_FAMILY ||
             interner_add_valid(&origins->texts, interner_key(&families, id), &node->family);
    }
    free(family_of_name);
    free(sizes);
    text_free(&family);
    interner_free(&families);
    return ok;
}

bool attribution_finish(struct attribution *attribution)
{
    struct origins *origins = attribution->origins;
    pauses_sort(&origins->synchronisations);
    pauses_sort(&origins->waits);
    pauses_sort(&origins->lost_launches);
    return list_steps(attribution) && find_families(origins);
}

void attribution_free(struct attribution *attribution)
{
    dispatch_finder_free(&attribution->finder);
    interner_free(&attribution->node_keys);
    interner_free(&attribution->step_marks);
    interner_free(&attribution->processes);
}
