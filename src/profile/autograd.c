#include "profile/autograd.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "profile/range_labels.h"

#define NODE_PREFIX "autograd::engine::evaluate_function"

/* What speaks for a thread as the one that waits for a worker. */
struct claim {
    bool is_open;       /* it has a range around some launch of the worker */
    bool says_backward; /* and one of those is called so */
    bool marks_steps, is_main;
    size_t launches;
};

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
        if (is_no_node[range->label] || (*first && (*first)->start <= range->start))
            continue;
        is_no_node[range->label] = !is_node(interner_key(&events->texts, range->label), range->kind);
        *first = is_no_node[range->label] ? *first : range;
    }
    free(is_no_node);
    if (!ok)
        free(firsts);
    return ok ? firsts : NULL;
}

bool *autograd_find_workers(const struct host_events *events)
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

/* A loader's or logger's thread may have ranges open too, so without some sign it takes the most launches. */
static bool is_better(const struct claim *a, const struct claim *b)
{
    if (a->says_backward != b->says_backward)
        return a->says_backward;
    const bool a_leads = a->is_open && (a->marks_steps || a->is_main);
    const bool b_leads = b->is_open && (b->marks_steps || b->is_main);
    return a_leads != b_leads ? a_leads : a->launches > b->launches;
}

/* `ranges` are those that can be passed on, and `claims` is by thread. */
static uint32_t find_waiter(const struct host_events *events, uint32_t worker, const bool *is_worker,
                            const uint32_t *ranges, size_t range_count, struct claim *claims)
{
    const int64_t process = host_thread_at(events, worker)->process;
    for (uint32_t thread = 0; thread < events->threads.count; thread++)
        claims[thread].is_open = claims[thread].says_backward = false;
    size_t hint = 0;
    for (size_t i = 0; i < range_count; i++) {
        const struct host_range *range = &events->ranges[ranges[i]];
        struct claim *claim = &claims[range->thread];
        if (claim->says_backward || host_thread_at(events, range->thread)->process != process ||
            !host_has_launch(events, worker, range->start, range->end, &hint))
            continue;
        claim->is_open = true;
        claim->says_backward = strcasestr(interner_key(&events->texts, range->label), "backward") != NULL;
    }
    uint32_t best = NO_THREAD;
    for (uint32_t thread = 0; thread < events->threads.count; thread++) {
        if (!is_worker[thread] && host_thread_at(events, thread)->process == process &&
            (best == NO_THREAD || is_better(&claims[thread], &claims[best]) ||
             (claims[thread].is_open && !is_better(&claims[best], &claims[thread]) && !claims[best].is_open)))
            best = thread;
    }
    return best != NO_THREAD && claims[best].is_open ? best : NO_THREAD;
}

static size_t prepare_claims(const struct host_events *events, const bool *is_worker, uint32_t *ranges,
                             struct claim *claims)
{
    size_t count = 0;
    for (uint32_t thread = 0; thread < events->threads.count; thread++)
        claims[thread].is_main = host_thread_at(events, thread)->thread == host_thread_at(events, thread)->process;
    for (size_t i = 0; i < events->call_count; i++)
        claims[events->calls[i].thread].launches++;
    for (uint32_t i = 0; i < events->range_count; i++) {
        const struct host_range *range = &events->ranges[i];
        const char *label = interner_key(&events->texts, range->label);
        if (is_worker[range->thread] || !autograd_passes_on(label))
            continue;
        ranges[count++] = i;
        struct claim *claim = &claims[range->thread];
        claim->marks_steps = claim->marks_steps || label_step_style(label, strlen(label), &(int64_t){0}) != STEP_NONE;
    }
    return count;
}

uint32_t *autograd_find_waiters(const struct host_events *events)
{
    const uint32_t thread_count = events->threads.count;
    bool *is_worker = autograd_find_workers(events);
    uint32_t *waiters = array_new(thread_count, sizeof *waiters);
    const bool has_workers = is_worker && memchr(is_worker, true, thread_count);
    struct claim *claims = array_new(thread_count, sizeof *claims);
    uint32_t *ranges = array_new_bulk(has_workers ? events->range_count : 0, sizeof *ranges);
    const bool ok = is_worker && waiters && claims && ranges;
    const size_t range_count = ok && has_workers ? prepare_claims(events, is_worker, ranges, claims) : 0;
    for (uint32_t thread = 0; ok && thread < thread_count; thread++)
        waiters[thread] =
            is_worker[thread] ? find_waiter(events, thread, is_worker, ranges, range_count, claims) : NO_THREAD;
    free(is_worker);
    free(claims);
    free(ranges);
    if (!ok)
        free(waiters);
    return ok ? waiters : NULL;
}
