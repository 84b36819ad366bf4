#include "host/autograd.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/heap.h"
#include "base/radix.h"
#include "base/text.h"
#include "host/label_forms.h"
#include "host/near_sort.h"
#include "host/range_labels.h"

#define NODE_PREFIX "autograd::engine::evaluate_function"

bool autograd_passes_on(const char *label)
{
    return !string_starts_with(label, "aten::") && !string_starts_with(label, NODE_PREFIX);
}

/* Before 2022 a node had no range around it, and was only called like "AddmmBackward" or "MulBackward0". */
static bool is_node(const char *label, enum range_kind kind)
{
    if (string_starts_with(label, NODE_PREFIX))
        return true;
    const char *word = kind == RANGE_OPERATOR ? strstr(label, "Backward") : NULL;
    return word && word > label && !strchr(label, ' ') &&
           !word[strlen("Backward") + strspn(word + strlen("Backward"), "01")];
}

/* A new array by thread, of its first node, or NULL where it has none. */
static const struct host_range **find_first_nodes(const struct host_events *events)
{
    const struct host_range **firsts = array_new(events->threads.count, sizeof(const struct host_range *));
    bool *is_no_node = array_new(events->texts.count, sizeof *is_no_node);
    const bool ok = firsts && is_no_node;
    for (const struct host_range *range = events->ranges; ok && range < events->ranges + events->range_count; range++) {
        const struct host_range **first = &firsts[range->thread];
        const uint32_t form = form_of(events, range->label);
        if (is_no_node[form] || (*first && (*first)->start <= range->start))
            continue;
        is_no_node[form] = !is_node(interner_key(&events->texts, range->label), range->kind);
        *first = is_no_node[form] ? *first : range;
    }
    free(is_no_node);
    if (!ok)
        free(firsts);
    return ok ? firsts : NULL;
}

/* A new array by thread, of whether it runs backward passes and launches work. */
static bool *find_workers(const struct host_events *events)
{
    const struct host_range **firsts = find_first_nodes(events);
    bool *is_worker = firsts ? array_new(events->threads.count, sizeof *is_worker) : NULL;
    /* The thread that calls backward() runs the nodes on the CPU itself, inside its own ranges. */
    for (const struct host_range *range = events->ranges; is_worker && range < events->ranges + events->range_count;
         range++) {
        const struct host_range *first = firsts[range->thread];
        if (first && (range->kind == RANGE_OF_PROCESS || (range->start < first->start && range->end > first->end)))
            firsts[range->thread] = NULL;
    }
    for (uint32_t id = 0; is_worker && id < events->threads.count; id++)
        is_worker[id] = firsts[id] && host_thread_at(events, id)->thread != host_thread_at(events, id)->process;
    for (size_t i = 0; is_worker && i < events->autograd_thread_count; i++)
        is_worker[events->autograd_threads[i]] = true;
    for (uint32_t id = 0; is_worker && id < events->threads.count; id++)
        is_worker[id] = is_worker[id] && host_has_launch(events, id, INT64_MIN, INT64_MAX, &(size_t){0});
    free(firsts);
    return is_worker;
}

/* A range that is open at a worker's launch is a claim of its thread to be the one that waits. A loader's or logger's
 * thread may have ranges open too, so a claim's strength is these two signs above the count of the thread's launches.
 */
#define SAYS_BACKWARD (INT64_C(1) << 33)
#define MARKS_STEPS_OR_IS_MAIN (INT64_C(1) << 32)

struct contest {
    const struct host_events *events;
    const bool *is_worker;
    const uint32_t *processes; /* see host_group_threads */
    struct contender {
        int64_t strength;
        int64_t most_launches; /* in the first thread of a process: of any of its threads but the workers */
        struct heap_item best; /* in a worker: the strongest claim on it, if it has any */
        bool is_claimed;
    } * threads;
    /* The claims and the workers' launches, by process and time. A launch's place counts on from the last range's. */
    uint32_t *places;
    size_t count;
};

static uint32_t thread_at(const struct host_events *events, uint32_t place)
{
    return place < events->range_count ? events->ranges[place].thread
                                       : events->calls[place - events->range_count].thread;
}

static void weigh_threads(const struct contest *contest)
{
    const struct host_events *events = contest->events;
    for (size_t i = 0; i < events->launch_count; i++)
        contest->threads[events->calls[i].thread].strength++;
    for (uint32_t id = 0; id < events->threads.count; id++) {
        int64_t *most = &contest->threads[contest->processes[id]].most_launches;
        *most = contest->is_worker[id] ? *most : MAX(*most, contest->threads[id].strength);
        if (host_thread_at(events, id)->thread == host_thread_at(events, id)->process)
            contest->threads[id].strength |= MARKS_STEPS_OR_IS_MAIN;
    }
}

static bool marks_step(const char *label)
{
    return label_step_style(label, strlen(label), &(int64_t){0}) != STEP_NONE;
}

static bool list_claims_and_launches(struct contest *contest)
{
    const struct host_events *events = contest->events;
    const size_t most = events->range_count + events->launch_count;
    uint64_t *keys = most < UINT32_MAX ? array_new_bulk(most, sizeof *keys) : NULL;
    contest->places = array_new_bulk(most, sizeof *contest->places);
    uint8_t *passes_on = array_new(events->texts.count, sizeof *passes_on);
    uint8_t *marks_steps = array_new(events->texts.count, sizeof *marks_steps);
    bool ok = keys && contest->places && passes_on && marks_steps;
    for (uint32_t i = 0; ok && i < events->range_count; i++) {
        const struct host_range *range = &events->ranges[i];
        if (contest->is_worker[range->thread] || !form_is(events, range->label, autograd_passes_on, passes_on))
            continue;
        int64_t *strength = &contest->threads[range->thread].strength;
        if (*strength < MARKS_STEPS_OR_IS_MAIN && form_is(events, range->label, marks_step, marks_steps))
            *strength |= MARKS_STEPS_OR_IS_MAIN;
        keys[contest->count] = radix_key_of(range->start);
        contest->places[contest->count++] = i;
    }
    for (size_t i = 0; ok && i < events->launch_count; i++) {
        if (!contest->is_worker[events->calls[i].thread])
            continue;
        keys[contest->count] = radix_key_of(events->calls[i].start);
        contest->places[contest->count++] = (uint32_t)(events->range_count + i);
    }
    ok = ok && near_sort(keys, contest->places, contest->count, NULL);
    for (size_t i = 0; ok && i < contest->count; i++)
        keys[i] = contest->processes[thread_at(events, contest->places[i])];
    ok = ok && near_sort(keys, contest->places, contest->count, NULL);
    free(keys);
    free(passes_on);
    free(marks_steps);
    return ok;
}

/* In the heap the strongest claim comes first, and among equals that of the first thread. */
static struct heap_item claim_of(const struct contest *contest, uint32_t place)
{
    const struct host_range *range = &contest->events->ranges[place];
    const bool says_backward = strcasestr(interner_key(&contest->events->texts, range->label), "backward") != NULL;
    return (struct heap_item){-(contest->threads[range->thread].strength | (says_backward ? SAYS_BACKWARD : 0)),
                              (uint64_t)range->thread << 32 | place};
}

static bool find_best_claims(const struct contest *contest)
{
    const struct host_events *events = contest->events;
    struct heap open = {0};
    uint32_t process = NO_THREAD;
    bool ok = true;
    for (size_t i = 0; ok && i < contest->count; i++) {
        const uint32_t place = contest->places[i];
        const uint32_t thread = thread_at(events, place);
        open.count = contest->processes[thread] == process ? open.count : 0;
        process = contest->processes[thread];
        if (place < events->range_count) {
            ok = heap_push(&open, claim_of(contest, place));
            continue;
        }
        while (open.count > 0 &&
               events->ranges[(uint32_t)open.list->value].end < events->calls[place - events->range_count].start)
            heap_pop(&open);
        struct contender *worker = &contest->threads[thread];
        if (open.count > 0 && (!worker->is_claimed || heap_item_precedes(*open.list, worker->best))) {
            worker->best = *open.list;
            worker->is_claimed = true;
        }
    }
    free(open.list);
    return ok;
}

uint32_t *autograd_find_waiters(const struct host_events *events)
{
    const uint32_t thread_count = events->threads.count;
    bool *is_worker = find_workers(events);
    uint32_t *processes = host_group_threads(events);
    uint32_t *waiters = array_new(thread_count, sizeof *waiters);
    struct contest contest = {events, is_worker, processes,
                              .threads = array_new(thread_count, sizeof *contest.threads)};
    bool ok = is_worker && processes && waiters && contest.threads;
    if (ok && memchr(is_worker, true, thread_count)) {
        weigh_threads(&contest);
        ok = list_claims_and_launches(&contest) && find_best_claims(&contest);
    }
    for (uint32_t id = 0; ok && id < thread_count; id++) {
        /* A claim without either sign holds only if no other thread launches more. */
        const struct contender *thread = &contest.threads[id];
        const bool holds = thread->is_claimed && -thread->best.key >= contest.threads[processes[id]].most_launches;
        waiters[id] = holds ? (uint32_t)(thread->best.value >> 32) : NO_THREAD;
    }
    free(is_worker);
    free(processes);
    free(contest.threads);
    free(contest.places);
    if (!ok)
        free(waiters);
    return ok ? waiters : NULL;
}
