/* Finds the step of every launch: by process and time, since a backward pass runs on a thread of its own. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "host/attribution.h"
#include "host/label_forms.h"
#include "host/range_labels.h"

struct marked_step {
    int64_t process, start, end, number;
    uint32_t family, label;
    enum step_style style;
};

struct marked_steps {
    struct marked_step *list;
    size_t count, capacity;
    enum step_style style;    /* the best that was seen */
    struct interner families; /* of the labels, where several may look like steps */
};

/* Writes what the labels of one family have in common. */
static void write_family(const char *label, enum step_style style, struct text *out)
{
    text_truncate(out, 0);
    if (style == STEP_OF_SERVER)
        text_add_char(out, label[0]); /* which tells "step[" from "execute_"; the rest describes the batch */
    else if (style == STEP_DESCRIBED)
        label_add_family(label, label_step_stem(label), out);
    else if (style != STEP_OF_PROFILER)
        label_add_family(label, strlen(label), out);
}

static bool gather(const struct host_events *events, struct marked_steps *steps)
{
    struct text family = {0};
    uint8_t *is_no_step = array_new(events->texts.count, 1);
    bool ok = is_no_step != NULL;
    for (const struct host_range *range = events->ranges; ok && range < events->ranges + events->range_count; range++) {
        const uint32_t form = form_of(events, range->label);
        if (range->kind == RANGE_OPERATOR || is_no_step[form] ||
            host_thread_at(events, range->thread)->thread == INVENTED_THREAD)
            continue;
        const char *label = interner_key(&events->texts, range->label);
        struct marked_step step = {.process = host_thread_at(events, range->thread)->process,
                                   .start = range->start,
                                   .end = range->end,
                                   .number = NO_VALUE,
                                   .label = range->label};
        const enum step_style style = step.style = label_step_style(label, strlen(label), &step.number);
        is_no_step[form] = style == STEP_NONE;
        if (is_no_step[form])
            continue;
        write_family(label, style, &family);
        ok = !family.failed && interner_add(&steps->families, text_string(&family), family.length, &step.family) &&
             array_reserve(&steps->list, &steps->capacity, steps->count + 1, sizeof step);
        if (ok)
            steps->list[steps->count++] = step;
    }
    free(is_no_step);
    text_free(&family);
    return ok;
}

/* Words around a number may as well name a phase, as in "Step 1: load". They are steps if they repeat, and at least as
 * often as any "train_step". */
static bool doubt_described(struct marked_steps *steps, const struct host_events *events)
{
    size_t *sizes = array_new(steps->families.count, sizeof *sizes);
    if (!sizes)
        return false;
    size_t least = 2;
    for (const struct marked_step *step = steps->list; step < steps->list + steps->count; step++) {
        sizes[step->family]++;
        least = step->style == STEP_PLAIN ? MAX(least, sizes[step->family]) : least;
    }
    size_t kept = 0;
    steps->style = STEP_NONE;
    for (const struct marked_step *step = steps->list; step < steps->list + steps->count; step++) {
        if (step->style == STEP_DESCRIBED && sizes[step->family] < least &&
            !strstr(interner_key(&events->texts, step->label), "_forward_step"))
            continue;
        steps->style = MAX(steps->style, step->style);
        steps->list[kept++] = *step;
    }
    steps->count = kept;
    free(sizes);
    return true;
}

/* Of "warmup step 1" and "step 1", the more frequent are the steps. Fills `sizes`, by family. */
static uint32_t commonest_family(const struct marked_steps *steps, size_t *sizes)
{
    uint32_t best = 0;
    size_t most = 0;
    for (const struct marked_step *step = steps->list; step < steps->list + steps->count; step++) {
        if (++sizes[step->family] >= most && step->style == steps->style) {
            best = step->family;
            most = sizes[best];
        }
    }
    return best;
}

/* A "train_step" holds the steps "micro_batch 3", unless it is one range around the whole loop. */
static bool may_enclose(const struct marked_steps *steps, const struct marked_step *step, const size_t *sizes)
{
    return step->style == steps->style || ((steps->style == STEP_NUMBERED || steps->style == STEP_DESCRIBED) &&
                                           step->style == STEP_PLAIN && sizes[step->family] > 1);
}

/* The outermost family that holds most ranges of `inner`, as train_step holds forward_step; else `inner`. `held` is
 * scratch, by family. */
static uint32_t enclosing_family(const struct marked_steps *steps, uint32_t inner, const size_t *sizes, size_t *held)
{
    const struct marked_step *outer = NULL;
    for (const struct marked_step *step = steps->list; step < steps->list + steps->count; step++) {
        const bool is_held = outer && outer->process == step->process && outer->end >= step->end;
        if (step->family == inner && is_held && ++held[outer->family] > sizes[inner] / 2)
            return outer->family;
        if (step->family != inner && !is_held && may_enclose(steps, step, sizes))
            outer = step;
    }
    return inner;
}

/* The list is in order. */
static bool keep_one_family(struct marked_steps *steps)
{
    size_t *sizes = array_new(steps->families.count, sizeof *sizes);
    size_t *held = array_new(steps->families.count, sizeof *held);
    const bool ok = sizes && held;
    const uint32_t family = ok ? enclosing_family(steps, commonest_family(steps, sizes), sizes, held) : 0;
    size_t kept = 0;
    for (size_t i = 0; i < steps->count; i++) {
        const struct marked_step *step = &steps->list[i];
        /* Of two that start together, the longer stands for both. */
        const bool is_twin =
            kept > 0 && steps->list[kept - 1].process == step->process && steps->list[kept - 1].start == step->start;
        if (step->family == family && !is_twin)
            steps->list[kept++] = *step;
    }
    steps->count = kept;
    free(sizes);
    free(held);
    return ok;
}

/* Several threads may each mark the same step, and "step 3 forward" may be followed by "step 3 backward". */
static void join_parts(struct marked_steps *steps)
{
    size_t kept = 0;
    for (const struct marked_step *step = steps->list; step < steps->list + steps->count; step++) {
        struct marked_step *last = kept > 0 ? &steps->list[kept - 1] : NULL;
        if (last && last->process == step->process && step->number != NO_VALUE && step->number == last->number &&
            (step->start < last->end || (step->style == STEP_DESCRIBED && step->label != last->label)))
            last->end = MAX(last->end, step->end);
        else
            steps->list[kept++] = *step;
    }
    steps->count = kept;
}

/* Of one process. Steps without numbers, or whose numbers come again as in a second epoch, are counted from 0. */
static bool number_steps(struct marked_step *list, size_t count)
{
    struct interner numbers = {0};
    bool keeps_numbers = list->number != NO_VALUE;
    bool ok = true;
    for (size_t i = 0; ok && keeps_numbers && i < count; i++) {
        const uint32_t known = numbers.count;
        uint32_t id = 0;
        ok = interner_add(&numbers, &list[i].number, sizeof list[i].number, &id);
        keeps_numbers = id == known;
    }
    for (size_t i = 0; !keeps_numbers && i < count; i++)
        list[i].number = (int64_t)i;
    interner_free(&numbers);
    return ok;
}

/* By process and start, and the outer before the inner. */
static int compare_steps(const void *first, const void *second)
{
    const struct marked_step *a = first;
    const struct marked_step *b = second;
    if (a->process != b->process)
        return COMPARE(a->process, b->process);
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(b->end, a->end);
}

/* The last that starts by then in that process, if it has not ended; else NULL. */
static const struct marked_step *step_at(const struct marked_steps *steps, int64_t process, int64_t time)
{
    const struct marked_step wanted = {.process = process, .start = time, .end = INT64_MIN};
    size_t after = 0;
    BISECT(after, steps->count, compare_steps(&steps->list[after], &wanted) <= 0);
    const struct marked_step *step = after > 0 ? &steps->list[after - 1] : NULL;
    return step && step->process == process && step->end >= time ? step : NULL;
}

/* A later capture of a rank may count from the start again. Its steps then follow those of the earlier one. */
static void follow_earlier_capture(struct attribution *attribution, const struct host_source *source,
                                   struct marked_steps *steps)
{
    struct numbered_steps ours = {source->rank, INT64_MIN, INT64_MIN};
    int64_t start = INT64_MAX;
    int64_t lowest = INT64_MAX;
    for (const struct marked_step *step = steps->list; step < steps->list + steps->count; step++) {
        start = MIN(start, step->start);
        lowest = MIN(lowest, step->number);
        ours.end = MAX(ours.end, step->end);
        ours.highest = MAX(ours.highest, step->number);
    }
    if (steps->count == 0 || __builtin_add_overflow(start, source->shift, &start) ||
        __builtin_add_overflow(ours.end, source->shift, &ours.end))
        return;
    const struct numbered_steps *earlier = &attribution->last_steps;
    const bool repeats = attribution->has_steps && earlier->rank == ours.rank && earlier->end <= start &&
                         lowest <= earlier->highest && MAX(earlier->highest, ours.highest) < INT64_MAX / 2;
    const int64_t offset = repeats ? earlier->highest + 1 - lowest : 0;
    for (size_t i = 0; i < steps->count; i++)
        steps->list[i].number += offset;
    ours.highest += offset;
    attribution->last_steps = ours;
    attribution->has_steps = true;
}

static struct step_mark mark_of(const struct marked_step *step, uint32_t label, int64_t shift)
{
    struct step_mark mark = {step->number, 0, 0, label};
    const bool fits = !__builtin_add_overflow(step->start, shift, &mark.start) &&
                      !__builtin_add_overflow(step->end, shift, &mark.end) && time_is_plausible(mark.start) &&
                      time_is_plausible(mark.end) && mark.start <= mark.end;
    return fits ? mark : (struct step_mark){step->number, 0, 0, label};
}

static bool find_steps_of(struct attribution *attribution, const struct host_source *source,
                          const struct marked_steps *marked, const struct host_call *calls, size_t count,
                          uint32_t *steps)
{
    const struct host_events *events = &source->events;
    const struct marked_step *previous = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct marked_step *step =
            step_at(marked, host_thread_at(events, calls[i].thread)->process, calls[i].start);
        steps[i] = step && step == previous ? steps[i - 1] : NO_STEP;
        if (step && step != previous) {
            uint32_t label = 0;
            if (!interner_add_valid(&attribution->contexts->texts, interner_key(&events->texts, step->label), &label))
                return false;
            const struct step_mark mark = mark_of(step, label, source->shift);
            if (!interner_add(&attribution->step_marks, &mark, sizeof mark, &steps[i]))
                return false;
        }
        previous = step;
    }
    return true;
}

bool find_steps(struct attribution *attribution, const struct host_source *source, uint32_t *steps,
                uint32_t *steps_of_lost)
{
    const struct host_events *events = &source->events;
    struct marked_steps marked = {0};
    bool ok = gather(events, &marked) && doubt_described(&marked, events);
    if (ok && marked.count > 0) {
        qsort(marked.list, marked.count, sizeof *marked.list, compare_steps);
        ok = keep_one_family(&marked);
        join_parts(&marked);
    }
    for (size_t first = 0, end = 0; ok && first < marked.count; first = end) {
        while (end < marked.count && marked.list[end].process == marked.list[first].process)
            end++;
        ok = number_steps(&marked.list[first], end - first);
    }
    if (ok)
        follow_earlier_capture(attribution, source, &marked);
    ok = ok && find_steps_of(attribution, source, &marked, events->calls, events->launch_count, steps) &&
         find_steps_of(attribution, source, &marked, events->lost, events->lost_count, steps_of_lost);
    free(marked.list);
    interner_free(&marked.families);
    return ok;
}
