#include "host/dispatch_phases.h"

#include <stdlib.h>

#include "base/array.h"
#include "host/phase_clues.h"
#include "host/range_labels.h"
#include "host/range_overlaps.h"

#define NOT_ASKED UINT16_MAX

/* A range of the program's that names a phase. */
struct marker {
    uint32_t source;
    phase_clues clue; /* just one */
    int64_t process;
    int64_t start, end; /* on the profile's clock. Once sorted, the second is the latest end so far */
};

struct markers {
    struct marker *list;
    size_t count, capacity;
    phase_clues clues; /* of all */
};

/* A new array of NOT_ASKED for each text as a plain range and as an operator. */
static phase_clues *new_answers(uint32_t text_count)
{
    phase_clues *answers = array_new_bulk(2 * (size_t)text_count, sizeof *answers);
    for (size_t i = 0; answers && i < 2 * (size_t)text_count; i++)
        answers[i] = NOT_ASKED;
    return answers;
}

static bool fill_frames(const struct launch_contexts *contexts, phase_clues *by_frame)
{
    phase_clues *answers = new_answers(contexts->texts.count);
    for (uint32_t place = FIRST_REAL_RANGE; answers && place < contexts->frame_count; place++) {
        const struct range_frame *frame = &contexts->frames[place];
        const uint32_t name = contexts->nodes[frame->node].name;
        const bool is_operator = frame->operator_frame == place;
        phase_clues *answer = &answers[2 * (size_t)name + is_operator];
        if (*answer == NOT_ASKED)
            *answer = phase_clues_of(contexts_text(contexts, name), is_operator);
        by_frame[place] = frame->parent == NO_PARENT ? *answer : *answer | by_frame[frame->parent];
    }
    const bool ok = answers != NULL;
    free(answers);
    return ok;
}

/* Where ranges overlap, a launch's frame and its parents are not all that hold it. */
static bool fill_launches(const struct launch_contexts *contexts, const phase_clues *by_frame, phase_clues *by_launch)
{
    uint8_t *has_clue = array_new(contexts->frame_count, 1);
    bool ok = has_clue != NULL;
    for (unsigned clue = 1; ok && contexts->span_count > 0 && clue <= CLUE_LAST; clue <<= 1) {
        for (size_t frame = 0; frame < contexts->frame_count; frame++)
            has_clue[frame] = (by_frame[frame] & clue) != 0;
        uint8_t *marks = contexts_mark_launches(contexts, has_clue);
        for (size_t number = 0; marks && number < contexts->numbered_launches; number++)
            by_launch[number] |= (phase_clues)(marks[number] ? clue : 0);
        ok = marks != NULL;
        free(marks);
    }
    free(has_clue);
    return ok;
}

static bool add_markers(struct markers *markers, struct marker marker, phase_clues clues)
{
    markers->clues |= clues;
    for (unsigned clue = 1; clue <= clues; clue <<= 1) {
        if (!(clues & clue))
            continue;
        if (!array_reserve(&markers->list, &markers->capacity, markers->count + 1, sizeof marker))
            return false;
        marker.clue = (phase_clues)clue;
        markers->list[markers->count++] = marker;
    }
    return true;
}

/* A range around backward() may hold no launch of its own thread, so the launch contexts may not have it. */
static bool gather_markers(void *context, const struct host_source *source, uint32_t number, struct error *err)
{
    const struct host_events *events = &source->events;
    phase_clues *answers = new_answers(events->texts.count);
    struct text name = {0};
    struct text shapes = {0};
    bool ok = answers != NULL;
    for (const struct host_range *range = events->ranges; ok && range < events->ranges + events->range_count; range++) {
        const struct host_thread *thread = host_thread_at(events, range->thread);
        if (range->kind == RANGE_OPERATOR || thread->thread == INVENTED_THREAD)
            continue;
        phase_clues *answer = &answers[range->label];
        if (*answer == NOT_ASKED) {
            const bool is_operator = label_fold(interner_key(&events->texts, range->label), &name, &shapes);
            *answer = is_operator ? 0 : (phase_clues)(phase_clues_of(text_string(&name), false) & ~CLUES_OF_THREAD);
        }
        struct marker marker = {number, .process = thread->process};
        ok = !name.failed &&
             (__builtin_add_overflow(range->start, source->shift, &marker.start) ||
              __builtin_add_overflow(range->end, source->shift, &marker.end) || add_markers(context, marker, *answer));
    }
    text_free(&name);
    text_free(&shapes);
    free(answers);
    return ok || error_no_memory(err);
}

static int compare_kinds(const struct marker *a, const struct marker *b)
{
    return a->source != b->source     ? COMPARE(a->source, b->source)
           : a->process != b->process ? COMPARE(a->process, b->process)
                                      : COMPARE(a->clue, b->clue);
}

static int compare_markers(const void *first, const void *second)
{
    const struct marker *a = first;
    const struct marker *b = second;
    const int by_kind = compare_kinds(a, b);
    return by_kind != 0 ? by_kind : COMPARE(a->start, b->start);
}

static void sort_markers(struct markers *markers)
{
    if (markers->count > 0)
        qsort(markers->list, markers->count, sizeof *markers->list, compare_markers);
    for (size_t i = 1; i < markers->count; i++) {
        if (compare_kinds(&markers->list[i - 1], &markers->list[i]) == 0)
            markers->list[i].end = MAX(markers->list[i].end, markers->list[i - 1].end);
    }
}

static phase_clues clues_of_process(const struct markers *markers, const struct context_thread *thread, int64_t time)
{
    phase_clues clues = 0;
    for (unsigned clue = 1; clue <= markers->clues; clue <<= 1) {
        if (!(markers->clues & clue))
            continue;
        const struct marker wanted = {thread->source, (phase_clues)clue, thread->id.process, time, time};
        size_t place = 0;
        BISECT(place, markers->count, compare_markers(&markers->list[place], &wanted) <= 0);
        if (place > 0 && compare_kinds(&markers->list[place - 1], &wanted) == 0 && markers->list[place - 1].end > time)
            clues |= wanted.clue;
    }
    return clues;
}

static bool find_clues(const struct profile *profile, const struct markers *markers, phase_clues *by_dispatch)
{
    const struct launch_contexts *contexts = profile_known_contexts(profile);
    phase_clues *by_frame = array_new(contexts->frame_count, sizeof *by_frame);
    phase_clues *by_launch = array_new(contexts->numbered_launches, sizeof *by_launch);
    const bool ok =
        by_frame && by_launch && fill_frames(contexts, by_frame) && fill_launches(contexts, by_frame, by_launch);
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++) {
        const struct launch_context *launch = &contexts->of_dispatch[row];
        const uint32_t number = contexts_launch_number(contexts, row);
        by_dispatch[row] = number != NO_LAUNCH_NUMBER ? by_launch[number] : by_frame[launch->frame];
        if (by_dispatch[row] == 0 && launch->launched != NO_VALUE)
            by_dispatch[row] = clues_of_process(markers, &contexts->threads[launch->thread], launch->launched);
    }
    free(by_frame);
    free(by_launch);
    return ok;
}

static void settle(const struct profile *profile, const phase_clues *by_dispatch, struct dispatch_phases *phases)
{
    const struct launch_contexts *contexts = profile_known_contexts(profile);
    phase_clues of_run = 0;
    for (uint32_t row = 0; row < profile->dispatch_count; row++)
        of_run |= by_dispatch[row];
    for (uint32_t row = 0; row < profile->dispatch_count; row++) {
        const enum phase phase = contexts->of_dispatch[row].frame == UNATTRIBUTED
                                     ? PHASE_UNATTRIBUTED
                                     : phase_of_clues(by_dispatch[row], of_run);
        phases->of_dispatch[row] = (uint8_t)phase;
        phases->counts[phase]++;
        phases->nodes_in_optimizer += by_dispatch[row] & CLUE_OPTIMIZER && by_dispatch[row] & CLUE_AUTOGRAD;
    }
}

static bool build(const struct profile *profile, struct progress *progress, void *out, struct error *err)
{
    struct dispatch_phases *phases = out;
    struct markers markers = {0};
    phase_clues *by_dispatch = array_new_bulk(profile->dispatch_count, sizeof *by_dispatch);
    phases->of_dispatch = array_new_bulk(profile->dispatch_count, sizeof *phases->of_dispatch);
    bool ok = ((by_dispatch && phases->of_dispatch) || error_no_memory(err)) &&
              profile_each_host_source(profile, progress, gather_markers, &markers, err);
    sort_markers(&markers);
    ok = ok && (find_clues(profile, &markers, by_dispatch) || error_no_memory(err));
    if (ok)
        settle(profile, by_dispatch, phases);
    free(markers.list);
    free(by_dispatch);
    return ok;
}

static void release(void *built)
{
    free(((struct dispatch_phases *)built)->of_dispatch);
}

const struct derivation dispatch_phases_derivation = {sizeof(struct dispatch_phases), build, release, NULL, NULL};
