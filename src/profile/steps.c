/* Finds the step of every launch: by process and time, since a backward pass runs on a thread of its own. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "profile/attribution.h"
#include "profile/range_labels.h"

struct marked_step {
    int64_t process, start, end, number;
    uint32_t family;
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
    else if (style != STEP_OF_PROFILER)
        label_add_family(label, out);
}

static bool gather(const struct host_events *events, struct marked_steps *steps)
{
    struct text family = {0};
    uint8_t *is_no_step = array_new(events->texts.count, 1);
    bool ok = is_no_step != NULL;
    for (const struct host_range *range = events->ranges; ok && range < events->ranges + events->range_count; range++) {
        if (range->kind == RANGE_OPERATOR || is_no_step[range->label] ||
            host_thread_at(events, range->thread)->thread == INVENTED_THREAD)
            continue;
        const char *label = interner_key(&events->texts, range->label);
        struct marked_step step = {.process = host_thread_at(events, range->thread)->process,
                                   .start = range->start,
                                   .end = range->end,
                                   .number = NO_VALUE};
        const enum step_style style = step.style = label_step_style(label, strlen(label), &step.number);
        is_no_step[range->label] = style == STEP_NONE;
        if (is_no_step[range->label])
            continue;
        steps->style = MAX(steps->style, style);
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
    return step->style == steps->style ||
           (steps->style == STEP_NUMBERED && step->style == STEP_PLAIN && sizes[step->family] > 1);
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

/* Several threads may each mark the same step. */
static bool is_same_step(const struct marked_step *earlier, const struct marked_step *later)
{
    return later->number != NO_VALUE && later->number == earlier->number && later->start < earlier->end;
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
        keeps_numbers = id == known || (i > 0 && is_same_step(&list[i - 1], &list[i]));
    }
    int64_t number = 0;
    for (size_t i = 0; !keeps_numbers && i < count; i++) {
        const bool goes_on = i + 1 < count && is_same_step(&list[i], &list[i + 1]);
        list[i].number = number;
        number += !goes_on;
    }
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

bool find_steps(struct attribution *attribution, const struct host_events *events, uint32_t *steps)
{
    struct marked_steps marked = {0};
    bool ok = gather(events, &marked);
    if (ok && marked.count > 0) {
        qsort(marked.list, marked.count, sizeof *marked.list, compare_steps);
        ok = keep_one_family(&marked);
    }
    for (size_t first = 0, end = 0; ok && first < marked.count; first = end) {
        while (end < marked.count && marked.list[end].process == marked.list[first].process)
            end++;
        ok = number_steps(&marked.list[first], end - first);
    }
    for (size_t i = 0; ok && i < events->call_count; i++) {
        const struct marked_step *step =
            step_at(&marked, host_thread_at(events, events->calls[i].thread)->process, events->calls[i].start);
        steps[i] = NO_STEP;
        ok = !step || interner_add(&attribution->step_numbers, &step->number, sizeof step->number, &steps[i]);
    }
    free(marked.list);
    interner_free(&marked.families);
    return ok;
}
