#include "host/launch_join.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/gallop.h"
#include "base/radix.h"
#include "host/near_sort.h"

enum { HINT_COUNT = 61 };

/* Calls in some order. There is room for all. */
struct sorted {
    uint64_t *keys;
    uint32_t *places;
    size_t count;
};

static int64_t process_of(const struct host_events *events, uint32_t call)
{
    return host_thread_at(events, events->calls[call].thread)->process;
}

/* Lists one call for each key. One launch may have several rows, of which the outermost counts. Where processes that
 * the file does not tell apart have used one key, nothing says whose the work is, and the key gets NO_CALL. */
static bool list_by_key(struct host_events *events, struct sorted *calls)
{
    size_t count = 0;
    for (uint32_t i = 0; i < events->call_count; i++) {
        if (!call_may_launch(host_call_kind(events, &events->calls[i])))
            continue;
        calls->keys[count] = events->calls[i].key;
        calls->places[count++] = i;
    }
    if (!near_sort(calls->keys, calls->places, count, NULL))
        return false;
    calls->count = 0;
    for (size_t i = 0; i < count;) {
        const uint64_t key = calls->keys[i];
        uint32_t best = calls->places[i];
        bool is_ambiguous = false;
        for (i++; i < count && calls->keys[i] == key; i++) {
            const uint32_t call = calls->places[i];
            is_ambiguous |= process_of(events, call) != process_of(events, best);
            best = events->calls[call].start < events->calls[best].start ? call : best;
        }
        calls->keys[calls->count] = key;
        calls->places[calls->count++] = is_ambiguous ? NO_CALL : best;
    }
    return true;
}

/* `turns` gets, for each call with work, in which turn a link first named it, from 1. */
static void find_calls(struct host_events *events, const struct sorted *calls, uint32_t *turns)
{
    size_t hints[HINT_COUNT] = {0}; /* the links of one scope come nearly by key */
    uint32_t turn = 0;
    for (struct host_link *link = events->links; link < events->links + events->link_count; link++) {
        size_t *hint = &hints[(link->key >> CORRELATION_BITS) % HINT_COUNT];
        size_t place = *hint;
        GALLOP(place, 0, calls->count, calls->keys[place] < link->key);
        *hint = place;
        const bool is_known = place < calls->count && calls->keys[place] == link->key;
        link->call = is_known ? calls->places[place] : NO_CALL;
        events->has_ambiguous_keys |= is_known && link->call == NO_CALL;
        if (link->call != NO_CALL && turns[link->call] == 0)
            turns[link->call] = ++turn;
    }
}

static int compare_turns(const void *first, const void *second, void *context)
{
    const uint32_t *turns = context;
    return COMPARE(turns[*(const uint32_t *)first], turns[*(const uint32_t *)second]);
}

/* By thread and start. Those that start together are in the order of their work. */
static bool list_launches(const struct host_events *events, uint32_t *turns, struct sorted *launches)
{
    uint64_t *keys = launches->keys;
    size_t count = 0;
    for (uint32_t i = 0; i < events->call_count; i++) {
        if (turns[i] == 0)
            continue;
        keys[count] = radix_key_of(events->calls[i].start);
        launches->places[count++] = i;
    }
    launches->count = count;
    if (!near_sort(keys, launches->places, count, NULL))
        return false;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && keys[end] == keys[first])
            end++;
        if (end - first > 1)
            qsort_r(launches->places + first, end - first, sizeof *launches->places, compare_turns, turns);
    }
    for (size_t i = 0; i < count; i++)
        keys[i] = events->calls[launches->places[i]].thread;
    return near_sort(keys, launches->places, count, NULL);
}

/* Uses up `turns`. */
static bool move_to_front(struct host_events *events, const struct sorted *sorted, uint32_t *turns)
{
    struct host_call *launches = array_new_bulk(sorted->count, sizeof *launches);
    if (!launches)
        return false;
    for (uint32_t i = 0; i < sorted->count; i++) {
        launches[i] = events->calls[sorted->places[i]];
        turns[sorted->places[i]] = i + 1;
    }
    for (struct host_link *link = events->links; link < events->links + events->link_count; link++)
        link->call = link->call == NO_CALL ? NO_CALL : turns[link->call] - 1;
    for (size_t i = events->call_count, place = i; i-- > 0;) {
        if (turns[i] == 0)
            events->calls[--place] = events->calls[i];
    }
    if (sorted->count > 0)
        memcpy(events->calls, launches, sorted->count * sizeof *launches);
    events->launch_count = sorted->count;
    free(launches);
    return true;
}

bool launches_join(struct host_events *events)
{
    struct sorted calls = {array_new_bulk(events->call_count, sizeof *calls.keys),
                           array_new_bulk(events->call_count, sizeof *calls.places), 0};
    uint32_t *turns = array_new(events->call_count, sizeof *turns);
    bool ok = calls.keys && calls.places && turns && list_by_key(events, &calls);
    if (ok)
        find_calls(events, &calls, turns);
    ok = ok && list_launches(events, turns, &calls);
    free(calls.keys);
    ok = ok && move_to_front(events, &calls, turns);
    free(calls.places);
    free(turns);
    return ok;
}
