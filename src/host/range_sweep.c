/* Makes a frame of each range that holds a launch, thread by thread, and gives each launch its own. */
#include <stdlib.h>

#include "base/array.h"
#include "host/attribution.h"
#include "host/label_forms.h"
#include "host/range_labels.h"
#include "host/thread_ranges.h"

enum { LAUNCHES_PER_BATCH = 1 << 12 };

/* What a form of label comes to, worked out when a launch first lies in it. */
struct folded {
    uint32_t label; /* of the form's own text, as a frame keeps it; 0 until then, which is never a real range's */
    uint32_t name, shapes;
    uint32_t last_parent, last_node; /* where among the nodes it was met last; the second is 0 until it is */
    bool is_operator;
};

struct sweeper {
    struct attribution *attribution;
    const struct host_events *events;
    struct folded *folded;   /* by the events' text */
    uint32_t *instances;     /* by range, plus one */
    uint32_t *operands;      /* by range: an id in the events' texts, plus one. NULL if none has any */
    uint32_t thread_in_hand; /* as the launch contexts number it */
    struct thread_ranges thread;
    size_t launch_capacity, range_capacity;
    struct text name, shapes;
};

static bool fold(struct sweeper *sweeper, uint32_t text)
{
    struct launch_contexts *contexts = sweeper->attribution->contexts;
    struct folded *folded = &sweeper->folded[text];
    if (folded->label > 0)
        return true;
    const char *label = interner_key(&sweeper->events->texts, text);
    *folded = (struct folded){0, 0, NO_TEXT, .is_operator = label_fold(label, &sweeper->name, &sweeper->shapes)};
    return attribution_add_label(contexts, label, &folded->label) && !sweeper->name.failed &&
           interner_add_valid(&contexts->texts, sweeper->name.length > 0 ? sweeper->name.data : "[unnamed]",
                              &folded->name) &&
           (sweeper->shapes.length == 0 || interner_add_valid(&contexts->texts, sweeper->shapes.data, &folded->shapes));
}

/* Leaves it in `last_node`. */
static bool find_node(struct sweeper *sweeper, uint32_t parent, struct folded *folded)
{
    struct launch_contexts *contexts = sweeper->attribution->contexts;
    const uint32_t key[] = {parent, folded->name};
    if (folded->last_node != 0 && folded->last_parent == parent)
        return true;
    if (!array_reserve(&contexts->nodes, &contexts->node_capacity, contexts->node_count + 1, sizeof *contexts->nodes) ||
        !interner_add(&sweeper->attribution->node_keys, key, sizeof key, &folded->last_node))
        return false;
    folded->last_parent = parent;
    folded->last_node += FIRST_REAL_RANGE;
    if (folded->last_node == contexts->node_count)
        contexts->nodes[contexts->node_count++] = (struct range_node){parent, folded->name, folded->name};
    return true;
}

static bool add_frame(struct sweeper *sweeper, uint32_t place, uint32_t parent)
{
    struct launch_contexts *contexts = sweeper->attribution->contexts;
    const struct host_range *range = &sweeper->events->ranges[place];
    const uint32_t form = form_of(sweeper->events, range->label);
    struct folded *folded = &sweeper->folded[form];
    if (!fold(sweeper, form) ||
        !find_node(sweeper, parent == NO_PARENT ? NO_PARENT : contexts->frames[parent].node, folded))
        return false;
    struct range_frame fresh = {parent,
                                folded->last_node,
                                0,
                                folded->shapes,
                                NO_TEXT,
                                folded->label,
                                (uint32_t)contexts->frame_count,
                                sweeper->thread_in_hand,
                                place};
    if (!folded->is_operator && range->kind != RANGE_OPERATOR)
        fresh.operator_frame = parent == NO_PARENT ? NO_PARENT : contexts->frames[parent].operator_frame;
    if (contexts->frame_count + 1 >= NO_PARENT ||
        !array_reserve(&contexts->frames, &contexts->frame_capacity, contexts->frame_count + 1, sizeof fresh) ||
        (form != range->label &&
         !attribution_add_label(contexts, interner_key(&sweeper->events->texts, range->label), &fresh.label)) ||
        (range->shapes != NO_TEXT &&
         !interner_add_valid(&contexts->texts, interner_key(&sweeper->events->texts, range->shapes), &fresh.shapes)) ||
        (sweeper->operands && sweeper->operands[place] > 0 &&
         !interner_add_valid(&contexts->texts, interner_key(&sweeper->events->texts, sweeper->operands[place] - 1),
                             &fresh.operands)))
        return false;
    if (sweeper->instances[place] == 0)
        sweeper->instances[place] = ++contexts->instance_count;
    fresh.instance = sweeper->instances[place] - 1;
    contexts->frames[contexts->frame_count++] = fresh;
    return true;
}

static bool list_operands(struct sweeper *sweeper)
{
    const struct host_events *events = sweeper->events;
    if (events->operand_count == 0)
        return true;
    sweeper->operands = array_new(events->range_count, sizeof *sweeper->operands);
    for (size_t i = 0; sweeper->operands && i < events->operand_count; i++)
        sweeper->operands[events->operands[i].range] = events->operands[i].text + 1;
    return sweeper->operands != NULL;
}

/* Numbers the instances that come in pieces. */
static bool join_pieces(const struct sweeper *sweeper)
{
    const struct host_events *events = sweeper->events;
    struct launch_contexts *contexts = sweeper->attribution->contexts;
    struct interner instances = {0};
    bool ok = true;
    for (const struct host_piece *piece = events->pieces; ok && piece < events->pieces + events->piece_count; piece++) {
        uint32_t id = 0;
        ok = interner_add(&instances, &piece->instance, sizeof piece->instance, &id);
        sweeper->instances[piece->range] = contexts->instance_count + id + 1;
    }
    contexts->instance_count += instances.count;
    interner_free(&instances);
    return ok;
}

/* Takes the launches of one thread from place `first` on, with their ranges from place `*next` in the schedule. It
 * stops early at a launch that nothing before it reaches, so that the lists stay small. */
static bool take_batch(struct sweeper *sweeper, size_t first, size_t *next)
{
    const struct host_events *events = sweeper->events;
    const struct range_schedule *schedule = &events->schedule;
    struct thread_ranges *thread = &sweeper->thread;
    const uint32_t id = events->calls[first].thread;
    sweeper->thread_in_hand = (uint32_t)sweeper->attribution->contexts->thread_count - events->threads.count + id;
    int64_t latest_end = INT64_MIN;
    thread->launch_count = thread->range_count = 0;
    *next = MAX(*next, schedule->firsts[id]);
    for (const struct host_call *call = &events->calls[first];
         call < events->calls + events->launch_count && call->thread == id &&
         (thread->launch_count < LAUNCHES_PER_BATCH || call->start <= latest_end);
         call++) {
        for (; *next < schedule->firsts[id + 1] && events->ranges[schedule->ranges[*next]].start <= call->start;
             ++*next) {
            const struct host_range *range = &events->ranges[schedule->ranges[*next]];
            if (range->end < call->start)
                continue;
            if (!array_reserve(&thread->ranges, &sweeper->range_capacity, thread->range_count + 1,
                               sizeof *thread->ranges))
                return false;
            thread->ranges[thread->range_count++] =
                (struct thread_range){range->start, range->end, .id = schedule->ranges[*next]};
            latest_end = MAX(latest_end, range->end);
        }
        if (!array_reserve(&thread->launches, &sweeper->launch_capacity, thread->launch_count + 1,
                           sizeof *thread->launches))
            return false;
        /* Where times are whole microseconds, a call may start just as a range ends. It is inside only if it has no
         * length. */
        const int64_t end = events->holds_by_start ? call->start + (call->end > call->start) : call->end;
        thread->launches[thread->launch_count++] =
            (struct thread_launch){call->start, MAX(end, call->start), .number = NO_LAUNCH_NUMBER};
    }
    return true;
}

/* Where ranges overlap, a launch's operator need not be among its frame's parents. So the operators are nested again by
 * themselves, which uses up the thread's ranges. */
static bool find_operators(struct thread_ranges *thread, uint32_t first_frame, struct launch_contexts *contexts)
{
    size_t count = 0;
    for (uint32_t i = 0; i < thread->range_count; i++) {
        const struct thread_range range = thread->ranges[i];
        if (contexts->frames[first_frame + i].operator_frame == first_frame + i)
            thread->ranges[count++] = (struct thread_range){range.start, range.end, .id = first_frame + i};
    }
    thread->range_count = count;
    if (!array_reserve(&contexts->launch_operators, &contexts->launch_operator_capacity, contexts->numbered_launches,
                       sizeof *contexts->launch_operators) ||
        !thread_ranges_nest(thread))
        return false;
    for (const struct thread_launch *launch = thread->launches; launch < thread->launches + thread->launch_count;
         launch++)
        contexts->launch_operators[launch->number] =
            launch->parent == NO_PARENT ? NO_PARENT : thread->ranges[launch->parent].id;
    return true;
}

static bool add_frames(struct sweeper *sweeper, uint32_t *frames, uint32_t *launch_numbers)
{
    struct launch_contexts *contexts = sweeper->attribution->contexts;
    struct thread_ranges *thread = &sweeper->thread;
    const uint32_t first_frame = (uint32_t)contexts->frame_count;
    bool ok =
        thread_ranges_nest(thread) && (!thread->has_overlaps || thread_ranges_number(thread, first_frame, contexts));
    for (size_t i = 0; ok && i < thread->range_count; i++) {
        const uint32_t parent = thread->ranges[i].parent;
        ok = add_frame(sweeper, thread->ranges[i].id, parent == NO_PARENT ? NO_PARENT : first_frame + parent);
    }
    for (size_t i = 0; ok && i < thread->launch_count; i++) {
        const struct thread_launch *launch = &thread->launches[i];
        frames[i] = launch->parent == NO_PARENT ? IN_NO_RANGE : first_frame + launch->parent;
        launch_numbers[i] = launch->parent == NO_PARENT ? NO_LAUNCH_NUMBER : launch->number;
    }
    return ok && (!thread->has_overlaps || find_operators(thread, first_frame, contexts));
}

bool find_frames(struct attribution *attribution, const struct host_events *events, const struct progress *progress,
                 uint32_t *frames, uint32_t *launch_numbers)
{
    struct sweeper sweeper = {attribution, events, array_new(events->texts.count, sizeof *sweeper.folded),
                              .instances = array_new(events->range_count, sizeof *sweeper.instances)};
    bool ok = sweeper.folded && sweeper.instances && join_pieces(&sweeper) && list_operands(&sweeper);
    for (size_t first = 0, next = 0; ok && first < events->launch_count; first += sweeper.thread.launch_count)
        ok = take_batch(&sweeper, first, &next) && add_frames(&sweeper, frames + first, launch_numbers + first) &&
             !progress_cancelled(progress);
    free(sweeper.folded);
    free(sweeper.instances);
    free(sweeper.operands);
    free(sweeper.thread.launches);
    free(sweeper.thread.ranges);
    text_free(&sweeper.name);
    text_free(&sweeper.shapes);
    return ok;
}
