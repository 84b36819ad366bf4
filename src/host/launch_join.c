#include "host/launch_join.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/gallop.h"
#include "host/call_order.h"
#include "host/near_sort.h"

enum { HINT_COUNT = 61 };

/* Calls by key. There is room for all. */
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

/* Uses up `turns`. */
static bool move_to_front(struct host_events *events, const struct call_order *sorted, uint32_t *turns)
{
    const uint32_t count = sorted->firsts[events->threads.count];
    struct host_call *launches = array_new_bulk(count, sizeof *launches);
    if (!launches)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        launches[i] = events->calls[sorted->places[i]];
        turns[sorted->places[i]] = i + 1;
    }
    for (struct host_link *link = events->links; link < events->links + events->link_count; link++)
        link->call = link->call == NO_CALL ? NO_CALL : turns[link->call] - 1;
    for (size_t i = events->call_count, place = i; i-- > 0;) {
        if (turns[i] == 0)
            events->calls[--place] = events->calls[i];
    }
    if (count > 0)
        memcpy(events->calls, launches, count * sizeof *launches);
    events->launch_count = count;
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
    free(calls.keys);
    free(calls.places);
    struct call_order launches = {0};
    ok = ok && call_order_make(events, turns, NULL, &launches) && move_to_front(events, &launches, turns);
    call_order_free(&launches);
    free(turns);
    return ok;
}
