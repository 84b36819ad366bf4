/* Lists a run's steps, and works out how long each took. */
#include <stdlib.h>

#include "base/array.h"
#include "base/radix.h"
#include "host/attribution.h"

/* A step's work on one GPU. */
struct step_part {
    uint32_t step, gpu, capture;
    int64_t first_start, last_end;
    const struct step_mark *range; /* the longest */
};

struct step_parts {
    struct interner keys;
    struct step_part *list; /* like `keys`, and so by start */
    size_t capacity;
};

static const struct step_mark *mark_at(const struct attribution *attribution, uint32_t id)
{
    return interner_key(&attribution->step_marks, id);
}

static int64_t length_of(const struct step_mark *mark)
{
    return mark->end - mark->start;
}

/* Makes a step of each number, and gives each mark its step's place. */
static bool make_steps(const struct attribution *attribution, uint32_t *places)
{
    struct launch_contexts *contexts = attribution->contexts;
    const uint32_t count = attribution->step_marks.count;
    struct error ignored;
    uint64_t *numbers = array_new(count, sizeof *numbers);
    uint32_t *ids = array_new(count, sizeof *ids);
    contexts->steps = array_new(count, sizeof *contexts->steps);
    bool ok = numbers && ids && contexts->steps;
    for (uint32_t id = 0; ok && id < count; id++) {
        numbers[id] = (uint64_t)mark_at(attribution, id)->number;
        ids[id] = id;
    }
    ok = ok && radix_sort(numbers, ids, count, NULL, &ignored);
    for (uint32_t i = 0; ok && i < count; i++) {
        if (i == 0 || numbers[i] != numbers[i - 1])
            contexts->steps[contexts->step_count++] =
                (struct step){(int64_t)numbers[i], INT64_MAX, INT64_MIN, .first_lost = INT64_MAX, .label = NO_TEXT};
        struct step *step = &contexts->steps[contexts->step_count - 1];
        const struct step_mark *mark = mark_at(attribution, ids[i]);
        if (step->label == NO_TEXT || length_of(mark) > step->longest_range)
            step->label = (uint32_t)mark->label;
        step->longest_range = MAX(step->longest_range, length_of(mark));
        places[ids[i]] = contexts->step_count - 1;
    }
    free(numbers);
    free(ids);
    return ok;
}

/* `last` is the part that this GPU had last, plus one. NULL when memory runs out. */
static struct step_part *find_part(struct step_parts *parts, uint32_t step, uint32_t gpu, uint32_t *last)
{
    if (*last > 0 && parts->list[*last - 1].step == step)
        return &parts->list[*last - 1];
    const uint32_t known = parts->keys.count;
    uint32_t id = 0;
    if (!array_reserve(&parts->list, &parts->capacity, (size_t)known + 1, sizeof *parts->list) ||
        !interner_add(&parts->keys, (const uint32_t[]){step, gpu}, 2 * sizeof step, &id))
        return NULL;
    if (id == known)
        parts->list[id] = (struct step_part){step, gpu, 0, INT64_MAX, INT64_MIN, NULL};
    *last = id + 1;
    return &parts->list[id];
}

static bool place_dispatches(const struct attribution *attribution, const uint32_t *places, struct step_parts *parts)
{
    const struct profile *profile = attribution->profile;
    uint32_t *last_parts = array_new(profile->gpu_count, sizeof *last_parts);
    bool ok = last_parts != NULL;
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++) {
        uint32_t *step = &attribution->contexts->of_dispatch[row].step;
        if (*step == NO_STEP)
            continue;
        const uint32_t gpu = profile_group_of(profile, row)->gpu;
        struct step_part *part = find_part(parts, places[*step], gpu, &last_parts[gpu]);
        ok = part != NULL;
        if (!ok)
            break;
        part->capture = profile_capture_of(profile, row);
        part->first_start = MIN(part->first_start, dispatch_start(profile, row));
        part->last_end = MAX(part->last_end, dispatch_start(profile, row) + dispatch_duration(profile, row));
        const struct step_mark *mark = mark_at(attribution, *step);
        part->range = !part->range || length_of(mark) > length_of(part->range) ? mark : part->range;
        *step = part->step;
    }
    free(last_parts);
    return ok;
}

/* The steps of one GPU so far. */
struct course {
    const struct step_part *last; /* NULL before the first */
    int64_t work_end;
    int64_t start, end; /* of their ranges and work together */
    uint64_t walls;
};

/* Where the host waits in one step for the work of the one before, that time is in a range and in a span. If the steps
 * then add up to more than their time, each counts from the end of the one before instead. */
static bool measure_walls(const struct attribution *attribution, const struct step_parts *parts)
{
    struct launch_contexts *contexts = attribution->contexts;
    const uint32_t count = parts->keys.count;
    struct course *courses = array_new(attribution->profile->gpu_count, sizeof *courses);
    int64_t *end_to_end = array_new(count, sizeof *end_to_end);
    contexts->step_walls = array_new(count, sizeof *contexts->step_walls);
    const bool ok = courses && end_to_end && contexts->step_walls;
    for (uint32_t i = 0; ok && i < count; i++) {
        const struct step_part *part = &parts->list[i];
        const bool has_range = length_of(part->range) > 0 && attribution->has_plausible_times;
        const int64_t start = has_range ? MIN(part->range->start, part->first_start) : part->first_start;
        const int64_t end = has_range ? MAX(part->range->end, part->last_end) : part->last_end;
        struct course *course = &courses[part->gpu];
        const bool follows =
            course->last && course->last->step + 1 == part->step && course->last->capture == part->capture;
        const int64_t pace = follows ? MAX(end - course->end, 0) : NO_VALUE;
        if (!course->last)
            *course = (struct course){part, part->first_start, start, start, 0};
        const int64_t wall = MAX(length_of(part->range), part->last_end - MAX(part->first_start, course->work_end));
        end_to_end[i] = MAX(end - MAX(start, course->end), 0);
        *course =
            (struct course){part, MAX(course->work_end, part->last_end), MIN(course->start, start),
                            MAX(course->end, end), course->walls + MIN((uint64_t)wall, UINT64_MAX - course->walls)};
        contexts->step_walls[contexts->step_wall_count++] = (struct step_wall){part->step, part->gpu, wall, pace};
        struct step *step = &contexts->steps[part->step];
        step->first_start = MIN(step->first_start, part->first_start);
        step->last_end = MAX(step->last_end, part->last_end);
    }
    for (uint32_t i = 0; ok && i < count; i++) {
        const struct course *course = &courses[parts->list[i].gpu];
        if (course->walls > (uint64_t)(course->end - course->start))
            contexts->step_walls[i].wall = end_to_end[i];
    }
    free(courses);
    free(end_to_end);
    return ok;
}

static void place_lost_launches(struct launch_contexts *contexts, const uint32_t *places)
{
    const struct blocking_calls *lost = &contexts->lost_launches;
    for (struct blocking_call *launch = lost->list; launch < lost->list + lost->count; launch++) {
        if (launch->name == NO_STEP)
            continue;
        launch->name = places[launch->name];
        struct step *step = &contexts->steps[launch->name];
        step->lost++;
        step->first_lost = MIN(step->first_lost, launch->start);
    }
}

bool list_steps(const struct attribution *attribution)
{
    struct step_parts parts = {0};
    uint32_t *places = array_new(attribution->step_marks.count, sizeof *places);
    const bool ok = places && make_steps(attribution, places) && place_dispatches(attribution, places, &parts) &&
                    measure_walls(attribution, &parts);
    if (ok)
        place_lost_launches(attribution->contexts, places);
    free(places);
    free(parts.list);
    interner_free(&parts.keys);
    return ok;
}
