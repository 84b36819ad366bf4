#include "host/memory_use.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/keyed.h"
#include "base/radix.h"
#include "host/attribution.h"

enum { MOST_DEVICES = 256 };

/* Sizes beyond this are damage, and would overflow a running sum. */
#define LARGEST_SIZE (INT64_C(1) << 50)

struct event {
    struct host_allocation allocation; /* with the profile's GPU and clock */
    uint32_t source;
};

struct gatherer {
    const struct profile *profile;
    struct memory_use *out;
    struct event *events;
    size_t count, capacity;
};

/* ROCm numbers its devices otherwise in kernels than in allocations, but in the same order. */
static void map_devices(const struct profile *profile, const struct host_source *source, uint32_t *gpus)
{
    const struct gpu_span span = host_source_gpus(profile, source);
    bool is_used[MOST_DEVICES] = {false};
    uint32_t count = 0;
    for (size_t i = 0; i < source->events.allocation_count; i++) {
        const int64_t device = source->events.allocations[i].gpu;
        if (device >= 0 && device < MOST_DEVICES && !is_used[device]) {
            is_used[device] = true;
            count++;
        }
    }
    const bool goes_by_order = profile_is_of_amd(profile) && count == span.end - span.first;
    for (uint32_t device = 0, next = span.first; device < MOST_DEVICES; device++)
        gpus[device] = !is_used[device] ? profile->gpu_count
                       : goes_by_order  ? next++
                                        : host_source_find_gpu(profile, source, device);
}

static bool is_sound(int64_t size)
{
    return size >= -LARGEST_SIZE && size <= LARGEST_SIZE;
}

static bool add_source(void *context, const struct host_source *source, uint32_t number, struct error *err)
{
    struct gatherer *gatherer = context;
    const struct host_events *events = &source->events;
    const size_t most = gatherer->count + events->allocation_count;
    uint32_t gpus[MOST_DEVICES];
    if (most + gatherer->profile->gpu_count >= NEVER_FREED ||
        !array_reserve(&gatherer->events, &gatherer->capacity, most, sizeof *gatherer->events))
        return error_no_memory(err);
    map_devices(gatherer->profile, source, gpus);
    for (size_t i = 0; i < events->allocation_count; i++) {
        struct host_allocation own = events->allocations[i];
        own.gpu = own.gpu >= 0 && own.gpu < MOST_DEVICES ? gpus[own.gpu] : gatherer->profile->gpu_count;
        own.allocated = is_sound(own.allocated) ? own.allocated : NO_VALUE;
        own.reserved = is_sound(own.reserved) ? own.reserved : NO_VALUE;
        if (own.gpu < gatherer->profile->gpu_count && is_sound(own.bytes) &&
            !__builtin_add_overflow(own.time, source->shift, &own.time) && time_is_plausible(own.time))
            gatherer->events[gatherer->count++] = (struct event){own, number};
        else
            gatherer->out->stray_count++;
    }
    return true;
}

static uint64_t event_order(const void *events, uint32_t place, int pass)
{
    const struct host_allocation *own = &((const struct event *)events)[place].allocation;
    return radix_key_of(pass == 0 ? own->time : own->gpu);
}

/* `blocks` has the point, plus one, of the block that is live at each address. False when memory runs out. */
static bool add_point(struct memory_use *out, const struct event *event, struct keyed *blocks)
{
    const struct host_allocation *own = &event->allocation;
    struct memory_curve *curve = &out->curves[own->gpu];
    if (curve->first == curve->end) {
        *curve = (struct memory_curve){out->point_count, out->point_count, own->allocated == NO_VALUE, false};
        out->points[out->point_count++] = (struct memory_point){
            INT64_MIN, curve->is_relative ? 0 : own->allocated - own->bytes, own->reserved, 0, NEVER_FREED, 0,
            NO_THREAD};
    }
    const uint32_t place = out->point_count++;
    int64_t change = own->bytes;
    curve->end = out->point_count;
    curve->lacks_addresses |= own->address == NO_VALUE;
    if (own->address != NO_VALUE) {
        const int64_t key[] = {own->gpu, event->source, own->address};
        uint32_t *block = KEYED_ITEM(blocks, uint32_t, key);
        if (!block)
            return false;
        if (*block > 0)
            out->points[*block - 1].freed_at = place;
        /* A sum that starts from 0 never had the blocks from before the recording. */
        change = own->bytes < 0 && *block == 0 ? 0 : change;
        *block = own->bytes > 0 ? place + 1 : 0;
    }
    const int64_t sum = MAX(MIN(out->points[place - 1].allocated + change, LARGEST_SIZE), -LARGEST_SIZE);
    out->points[place] = (struct memory_point){own->time,     own->allocated != NO_VALUE ? own->allocated : sum,
                                               own->reserved, MAX(own->bytes, 0),
                                               NEVER_FREED,   event->source,
                                               own->thread};
    return true;
}

static bool make_curves(const struct gatherer *gatherer)
{
    const struct profile *profile = gatherer->profile;
    const struct launch_contexts *contexts = profile_known_contexts(profile);
    struct memory_use *out = gatherer->out;
    struct keyed blocks = {0};
    uint32_t *order = radix_order(gatherer->events, gatherer->count, event_order, 2);
    out->points = array_new_bulk(gatherer->count + profile->gpu_count, sizeof *out->points);
    bool ok = order && out->points && need_column(profile, &out->point_of, NEVER_FREED);
    for (size_t i = 0; ok && i < gatherer->count; i++)
        ok = add_point(out, &gatherer->events[order[i]], &blocks);
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++) {
        const struct memory_curve curve = out->curves[profile_group_of(profile, row)->gpu];
        const int64_t launched = contexts->of_dispatch[row].launched;
        if (curve.first < curve.end)
            out->point_of[row] =
                memory_point_at(out, curve, launched != NO_VALUE ? launched : dispatch_start(profile, row));
    }
    keyed_free(&blocks);
    free(order);
    return ok;
}

static bool is_promising(const struct profile *profile)
{
    return profile->recording.has_allocations && profile->has_starts;
}

static bool build(const struct profile *profile, struct progress *progress, void *result, struct error *err)
{
    struct gatherer gatherer = {profile, .out = result};
    gatherer.out->curves = array_new(profile->gpu_count, sizeof *gatherer.out->curves);
    const bool ok =
        (gatherer.out->curves || error_no_memory(err)) &&
        (!is_promising(profile) || profile_each_host_source(profile, progress, add_source, &gatherer, err)) &&
        (gatherer.count == 0 || make_curves(&gatherer) || error_no_memory(err));
    free(gatherer.events);
    return ok;
}

static void release(void *built)
{
    struct memory_use *use = built;
    free(use->points);
    free(use->curves);
    free(use->point_of);
}

const struct derivation memory_use_derivation = {sizeof(struct memory_use), build, release, is_promising, NULL};

uint32_t memory_point_at(const struct memory_use *use, struct memory_curve curve, int64_t time)
{
    uint32_t place = curve.first + 1;
    BISECT(place, curve.end, use->points[place].time <= time);
    return place - 1;
}

struct memory_peak memory_peak_between(const struct memory_use *use, struct memory_curve curve, int64_t from,
                                       int64_t to)
{
    /* Several points may share the first instant. */
    struct memory_peak peak = {memory_point_at(use, curve, from), NO_VALUE};
    while (peak.point > curve.first + 1 && use->points[peak.point - 1].time == from)
        peak.point--;
    peak.reserved = use->points[peak.point].reserved;
    for (uint32_t point = peak.point; point < curve.end && use->points[point].time < to; point++)
        memory_peak_include(&peak, use, point);
    return peak;
}
