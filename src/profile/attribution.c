#include "profile/attribution.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "profile/lost_launches.h"
#include "profile/range_labels.h"

#define NO_DISPATCH_FOUND UINT32_MAX

/* So many names that differ only in their numbers are taken to be counting. Fewer may be the layers or GPUs of a model.
 */
enum { SMALLEST_FAMILY = 10 };

bool attribution_begin(struct attribution *attribution, const struct profile *profile, struct origins *origins)
{
    static const char *const names[FIRST_REAL_RANGE] = {UNATTRIBUTED_NAME, NO_RANGE_NAME};
    *attribution = (struct attribution){.profile = profile, .origins = origins};
    attribution->has_plausible_times = profile->dispatch_count == 0 || (time_is_plausible(profile->starts[0]) &&
                                                                        time_is_plausible(profile_last_end(profile)));
    origins->of_dispatch = array_new_bulk(profile->dispatch_count, sizeof *origins->of_dispatch);
    bool ok = origins->of_dispatch &&
              array_reserve(&origins->nodes, &origins->node_capacity, FIRST_REAL_RANGE, sizeof *origins->nodes) &&
              array_reserve(&origins->frames, &origins->frame_capacity, FIRST_REAL_RANGE, sizeof *origins->frames);
    for (uint32_t i = 0; ok && i < FIRST_REAL_RANGE; i++) {
        uint32_t name = 0;
        ok = interner_add_valid(&origins->texts, names[i], &name);
        origins->nodes[origins->node_count++] = (struct range_node){NO_PARENT, name, name};
        origins->frames[origins->frame_count++] = (struct range_frame){
            NO_PARENT, i, origins->instance_count++, NO_TEXT, origins->labels.length & INT64_MAX, false};
        text_append(&origins->labels, names[i], strlen(names[i]) + 1);
    }
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++)
        origins->of_dispatch[row] = (struct origin){.launched = NO_VALUE, .frame = UNATTRIBUTED, .step = NO_STEP};
    return ok && !origins->labels.failed;
}

static bool find_process(struct attribution *attribution, int64_t process, uint32_t *id)
{
    const int64_t key[] = {(int64_t)attribution->source_count, process};
    return interner_add(&attribution->processes, key, sizeof key, id);
}

static bool add_threads(struct attribution *attribution, const struct host_events *events)
{
    struct origins *origins = attribution->origins;
    bool ok = array_reserve(&origins->thread_processes, &origins->thread_capacity,
                            origins->thread_count + events->threads.count, sizeof *origins->thread_processes);
    for (uint32_t thread = 0; ok && thread < events->threads.count; thread++)
        ok = find_process(attribution, host_thread_at(events, thread)->process,
                          &origins->thread_processes[origins->thread_count++]);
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

/* Files list their work nearly in order, so the search starts where the last one ended. */
static uint32_t first_starting_from(const struct profile *profile, int64_t start, uint32_t near)
{
    enum { NEARBY = 32 };
    const bool is_near = profile->starts[near] < start && profile->dispatch_count - near > NEARBY &&
                         profile->starts[near + NEARBY] >= start;
    uint32_t row = is_near ? near : 0;
    BISECT(row, is_near ? near + NEARBY : profile->dispatch_count, profile->starts[row] < start);
    return row;
}

/* Among the dispatches with the link's times that have no origin yet, the one that agrees with it most. */
static uint32_t find_dispatch(const struct attribution *attribution, const struct host_source *source,
                              const struct host_link *link, uint32_t near)
{
    const struct profile *profile = attribution->profile;
    int64_t start = 0;
    if (__builtin_add_overflow(link->start, source->shift, &start))
        return NO_DISPATCH_FOUND;
    uint32_t best = NO_DISPATCH_FOUND;
    int best_score = -1;
    for (uint32_t row = first_starting_from(profile, start, near);
         row < profile->dispatch_count && profile->starts[row] == start; row++) {
        const struct group *group = profile_group_of(profile, row);
        const struct gpu *gpu = &profile->gpus[group->gpu];
        if (profile->durations[row] != link->duration || attribution->origins->of_dispatch[row].frame != UNATTRIBUTED ||
            (source->rank != NO_VALUE && gpu->rank != source->rank))
            continue;
        const bool has_twin =
            best != NO_DISPATCH_FOUND || (row + 1 < profile->dispatch_count && profile->starts[row + 1] == start);
        /* The GPU says the most, then the stream. Hashing the name costs, so that is done only among twins. */
        const bool has_same_name =
            has_twin && link->name_hash != 0 && link_name_hash(profile->kernels[group->kernel].name) == link->name_hash;
        const int score = 4 * (gpu->number == link->gpu) + 2 * (group->stream == link->stream) + has_same_name;
        best = score > best_score ? row : best;
        best_score = MAX(best_score, score);
    }
    return best;
}

static void attribute_dispatches(const struct attribution *attribution, const struct host_source *source,
                                 uint32_t first_thread, const uint32_t *frames, const uint32_t *steps)
{
    const struct host_events *events = &source->events;
    uint32_t near = 0;
    for (const struct host_link *link = events->links; link < events->links + events->link_count; link++) {
        const uint32_t row = link->call == NO_CALL || link->start == NO_VALUE
                                 ? NO_DISPATCH_FOUND
                                 : find_dispatch(attribution, source, link, near);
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
        near = row;
    }
}

/* Comes before `attribute_dispatches`, after which dispatches are no longer found. */
static bool add_process_groups(const struct attribution *attribution, const struct host_source *source)
{
    const struct host_events *events = &source->events;
    const uint32_t count = attribution->profile->dispatch_count;
    struct origins *origins = attribution->origins;
    if (events->collective_count == 0 || count == 0)
        return true;
    if (!origins->process_groups) {
        origins->process_groups = array_new_bulk(count, sizeof *origins->process_groups);
        for (uint32_t row = 0; origins->process_groups && row < count; row++)
            origins->process_groups[row] = NO_TEXT;
    }
    bool ok = origins->process_groups != NULL;
    for (size_t i = 0; ok && i < events->collective_count; i++) {
        const struct host_collective *collective = &events->collectives[i];
        const uint32_t row = find_dispatch(attribution, source, &collective->link, 0);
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
    origins->launch_calls += source->events.call_count;
    return ok;
}

bool attribution_add(struct attribution *attribution, struct host_source *source, struct progress *progress,
                     struct error *err)
{
    struct host_events *events = &source->events;
    progress_begin(progress, "Finding ranges", 0);
    host_events_match(events);
    const uint32_t first_thread = (uint32_t)attribution->origins->thread_count;
    uint32_t *frames = array_new_bulk(events->call_count, sizeof *frames);
    uint32_t *steps = array_new_bulk(events->call_count + events->lost_count, sizeof *steps);
    attribution->source_count++;
    attribution->origins->broken += events->broken;
    const bool ok = !events->failed && frames && steps && add_threads(attribution, events) &&
                    add_pauses(attribution, source, first_thread) && add_process_groups(attribution, source) &&
                    find_frames(attribution, events, progress, frames) &&
                    find_steps(attribution, source, steps, steps + events->call_count) &&
                    add_lost_launches(attribution, source, first_thread, steps + events->call_count);
    if (ok && attribution->profile->dispatch_count > 0)
        attribute_dispatches(attribution, source, first_thread, frames, steps);
    free(frames);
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
    interner_free(&attribution->node_keys);
    interner_free(&attribution->step_marks);
    interner_free(&attribution->processes);
}
