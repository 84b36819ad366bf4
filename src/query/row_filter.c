#include "query/row_filter.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/parallel.h"
#include "base/quantile.h"
#include "host/range_overlaps.h"
#include "query/step_sums.h"

enum { ROWS_PER_TASK = 1 << 16, FRAMES_PER_CANCEL_CHECK = 1 << 14 };

/* The bits of the rows from `first` to `end` - 1 that lie in the word of `first`. */
static uint64_t mask_of(size_t first, size_t end)
{
    const size_t count = MIN(end - first, ROWS_PER_WORD - first % ROWS_PER_WORD);
    return (UINT64_MAX >> (ROWS_PER_WORD - count)) << first % ROWS_PER_WORD;
}

static size_t start_of_next_word(size_t row)
{
    return (row | (ROWS_PER_WORD - 1)) + 1;
}

static void set_rows(uint64_t *bits, size_t first, size_t end)
{
    for (size_t row = first; row < end; row = start_of_next_word(row))
        bits[row / ROWS_PER_WORD] |= mask_of(row, end);
}

static void drop_rows(uint64_t *bits, size_t first, size_t end)
{
    for (size_t row = first; row < end; row = start_of_next_word(row))
        bits[row / ROWS_PER_WORD] &= ~mask_of(row, end);
}

static void drop_row(uint64_t *bits, size_t row)
{
    bits[row / ROWS_PER_WORD] &= ~(UINT64_C(1) << row % ROWS_PER_WORD);
}

static bool choose_by_id(const struct selection *selection, struct error *err)
{
    const struct profile *profile = selection->profile;
    struct id_set ids;
    const bool ok = id_set_parse(selection->filter.values[FILTER_DISPATCHES], &ids, err);
    if (ok && ids.is_everything) {
        set_rows(selection->row_bits, 0, profile->dispatch_count);
    } else if (ok && profile->ids_are_shuffled) {
        for (uint32_t row = 0; row < profile->dispatch_count; row++)
            set_rows(selection->row_bits, row, row + id_set_contains(&ids, profile->dispatch_ids[row]));
    } else {
        for (size_t i = 0; ok && i < ids.count; i++)
            set_rows(selection->row_bits, profile_count_ids_below(profile, ids.ranges[i].first),
                     profile_count_ids_below(profile, ids.ranges[i].last + 1));
    }
    id_set_free(&ids);
    return ok;
}

/* Leaves `bound` alone without a `value`. A run with no start times gets `untimed`, so that nothing is inside. */
static bool find_bound(const struct profile *profile, const char *value, int64_t untimed, int64_t *bound,
                       struct error *err)
{
    int64_t offset = 0;
    if (!value)
        return true;
    if (!filter_parse_time(value, &offset, err))
        return false;
    if (!profile->has_starts)
        *bound = untimed;
    else if (__builtin_add_overflow(profile->starts[0], offset, bound))
        *bound = INT64_MAX;
    return true;
}

static bool find_window(struct selection *selection, struct error *err)
{
    char *const *values = selection->filter.values;
    return find_bound(selection->profile, values[FILTER_FROM], INT64_MAX, &selection->from, err) &&
           find_bound(selection->profile, values[FILTER_TO], INT64_MIN, &selection->to, err);
}

/* What the filters on ranges and steps let through. Each array is NULL for all. */
struct origin_matcher {
    const struct origins *origins;
    const struct selection *selection;
    uint8_t *by_label; /* by frame */
    uint8_t *by_path;  /* by node */
    uint8_t *by_step;
};

enum answer { NOT_ASKED, DOES_NOT_MATCH, MATCHES };

/* Sets `found` if it does. `known` remembers an answer for each of the origins' texts. */
static bool text_matches(struct pattern *pattern, const struct origins *origins, uint32_t text, uint8_t *known,
                         bool *found, struct error *err)
{
    if (known[text] == NOT_ASKED) {
        struct pattern_match match = {0};
        if (!pattern_search(pattern, origins_text(origins, text), &match, err))
            return false;
        known[text] = match.found ? MATCHES : DOES_NOT_MATCH;
    }
    *found |= known[text] == MATCHES;
    return true;
}

static bool match_labels(struct origin_matcher *matcher, const char *expression, const struct progress *progress,
                         struct error *err)
{
    const struct origins *origins = matcher->origins;
    struct pattern *pattern = NULL;
    uint8_t *known = array_new(origins->texts.count, 1);
    matcher->by_label = array_new(origins->frame_count, 1);
    bool ok = ((known && matcher->by_label) || error_no_memory(err)) &&
              pattern_compile(expression, PATTERN_SMART_CASE, &pattern, err);
    /* These two are no ranges, so a pattern has to ask for them by name. */
    if (ok) {
        matcher->by_label[UNATTRIBUTED] = strstr(expression, "[unattributed") != NULL;
        matcher->by_label[IN_NO_RANGE] = strstr(expression, "[no range") != NULL;
    }
    for (uint32_t place = FIRST_REAL_RANGE; ok && place < origins->frame_count; place++) {
        const struct range_frame *frame = &origins->frames[place];
        const struct range_node *node = &origins->nodes[frame->node];
        struct pattern_match match = {.found = frame->parent != NO_PARENT && matcher->by_label[frame->parent]};
        ok = match.found || (text_matches(pattern, origins, node->name, known, &match.found, err) &&
                             text_matches(pattern, origins, node->family, known, &match.found, err));
        ok = ok && (match.found || strcmp(frame_label(origins, place), origins_text(origins, node->name)) == 0 ||
                    pattern_search(pattern, frame_label(origins, place), &match, err));
        matcher->by_label[place] = match.found;
        ok = ok && (place % FRAMES_PER_CANCEL_CHECK != 0 || !progress_cancelled(progress) || error_cancelled(err));
    }
    pattern_free(pattern);
    free(known);
    return ok && (range_marks_extend(origins, MARKS_BY_FRAME, &matcher->by_label) || error_no_memory(err));
}

/* What is left of `path` after `label` and a separator: "" at its end, and NULL if it starts otherwise. */
static const char *after_label(const char *path, const char *label)
{
    if (!string_starts_with(path, label))
        return NULL;
    path += strlen(label);
    return !*path ? path : string_starts_with(path, RANGE_PATH_SEPARATOR) ? path + strlen(RANGE_PATH_SEPARATOR) : NULL;
}

static bool match_path(struct origin_matcher *matcher, const char *path, struct error *err)
{
    const struct origins *origins = matcher->origins;
    const char **rests = array_new(origins->node_count, sizeof *rests);
    matcher->by_path = array_new(origins->node_count, 1);
    const bool ok = (rests && matcher->by_path) || error_no_memory(err);
    for (size_t place = 0; ok && place < origins->node_count; place++) {
        const struct range_node *node = &origins->nodes[place];
        const char *rest = node->parent == NO_PARENT ? path : rests[node->parent];
        rests[place] = rest && *rest ? after_label(rest, origins_text(origins, node->family)) : rest;
        rests[place] = rest && !rests[place] ? after_label(rest, origins_text(origins, node->name)) : rests[place];
        matcher->by_path[place] = rests[place] && !*rests[place];
    }
    free(rests);
    return ok && (range_marks_extend(origins, MARKS_BY_NODE, &matcher->by_path) || error_no_memory(err));
}

static bool match_steps(struct origin_matcher *matcher, const char *list, struct error *err)
{
    struct id_set numbers;
    matcher->by_step = array_new(matcher->origins->step_count, 1);
    const bool ok = id_set_parse(list, &numbers, err) && (matcher->by_step || error_no_memory(err));
    for (uint32_t step = 0; ok && step < matcher->origins->step_count; step++)
        matcher->by_step[step] = id_set_contains(&numbers, matcher->origins->steps[step].number);
    id_set_free(&numbers);
    return ok;
}

static bool drop_by_origin(void *context, size_t task, size_t worker, struct error *err)
{
    (void)worker;
    (void)err;
    const struct origin_matcher *matcher = context;
    const size_t end = MIN((task + 1) * ROWS_PER_TASK, matcher->selection->profile->dispatch_count);
    for (size_t first = task * ROWS_PER_TASK; first < end; first += ROWS_PER_WORD) {
        uint64_t kept = 0;
        for (size_t row = first; row < MIN(first + ROWS_PER_WORD, end); row++) {
            const struct origin *origin = &matcher->origins->of_dispatch[row];
            const bool passes = (!matcher->by_label || range_marks_hold(matcher->origins, MARKS_BY_FRAME,
                                                                        matcher->by_label, (uint32_t)row)) &&
                                (!matcher->by_path ||
                                 range_marks_hold(matcher->origins, MARKS_BY_NODE, matcher->by_path, (uint32_t)row)) &&
                                (!matcher->by_step || (origin->step != NO_STEP && matcher->by_step[origin->step]));
            kept |= (uint64_t)passes << (row - first);
        }
        matcher->selection->row_bits[first / ROWS_PER_WORD] &= kept;
    }
    return true;
}

static bool choose_by_origin(const struct selection *selection, const struct progress *progress, struct error *err)
{
    char *const *values = selection->filter.values;
    struct origin_matcher matcher = {.selection = selection};
    const bool ok = profile_origins(selection->profile, NULL, &matcher.origins, err) &&
                    (!values[FILTER_RANGE] || match_labels(&matcher, values[FILTER_RANGE], progress, err)) &&
                    (!values[FILTER_RANGE_PATH] || match_path(&matcher, values[FILTER_RANGE_PATH], err)) &&
                    (!values[FILTER_STEPS] || match_steps(&matcher, values[FILTER_STEPS], err)) &&
                    parallel_run(((size_t)selection->profile->dispatch_count + ROWS_PER_TASK - 1) / ROWS_PER_TASK,
                                 drop_by_origin, &matcher, progress, err);
    free(matcher.by_label);
    free(matcher.by_path);
    free(matcher.by_step);
    return ok;
}

/* Work of no length is inside from `from` on. */
static bool is_in_window(const struct selection *selection, uint32_t row)
{
    const int64_t start = selection->profile->starts[row];
    return start < selection->to && selection->from < selection->to &&
           (start >= selection->from || start + selection->profile->durations[row] > selection->from);
}

/* `latest_ends` are by GPU. */
static void count_outside_steps(struct selection *selection, uint32_t row, int64_t *latest_ends)
{
    const uint32_t clock = selection->overlap == OVERLAP_GPU ? profile_group_of(selection->profile, row)->gpu : 0;
    const int64_t start = MAX(selection_start(selection, row), latest_ends[clock]);
    latest_ends[clock] = MAX(selection_end(selection, row), start);
    selection->steps.outside_calls++;
    selection->steps.outside_busy += latest_ends[clock] - start;
}

/* The median, since a server may wait for requests and a training for a checkpoint. False when memory runs out. */
static bool find_pace(const struct step_time *times, const uint8_t *is_counted, uint32_t step_count, int64_t *pace)
{
    double *paces = array_new(step_count, sizeof *paces);
    size_t count = 0;
    for (uint32_t step = 1; paces && step < step_count; step++) {
        if (is_counted[step - 1] && is_counted[step] && times[step].pace != NO_VALUE)
            paces[count++] = (double)times[step].pace;
    }
    *pace = count > 0 ? (int64_t)select_rank(paces, count, (count - 1) / 2) : 0;
    const bool ok = paces != NULL;
    free(paces);
    return ok;
}

/* A step counts whatever the filters on kernels and GPUs leave of it, so that a rare kernel is spread over them all. */
static bool keep_to_steps(struct selection *selection, struct error *err)
{
    const struct profile *profile = selection->profile;
    const struct origins *origins = profile_known_origins(profile);
    uint8_t *has_work = array_new(origins->step_count, 1);
    int64_t *latest_ends = array_new(profile->gpu_count, sizeof *latest_ends);
    struct step_time *times = steps_times(selection, origins);
    const bool ok = has_work && latest_ends && times;
    for (uint32_t gpu = 0; ok && gpu < profile->gpu_count; gpu++)
        latest_ends[gpu] = INT64_MIN;
    for (uint32_t row = 0; ok && origins->step_count > 0 && row < profile->dispatch_count; row++) {
        const uint32_t step = origins->of_dispatch[row].step;
        if (step != NO_STEP) {
            has_work[step] |= selection_passes(selection, row) && is_in_window(selection, row);
            continue;
        }
        if (selection_has(selection, row) && is_in_window(selection, row))
            count_outside_steps(selection, row, latest_ends);
        drop_row(selection->row_bits, row);
    }
    for (uint32_t place = 0; ok && place < origins->step_count; place++) {
        const struct step *step = &origins->steps[place];
        selection->steps.count += has_work[place];
        selection->steps.wall += has_work[place] ? MIN(times[place].wall, INT64_MAX - selection->steps.wall) : 0;
        selection->steps.partial +=
            has_work[place] && (step->first_start < selection->from || step->last_end > selection->to);
    }
    const bool is_paced = ok && find_pace(times, has_work, origins->step_count, &selection->steps.pace);
    free(has_work);
    free(times);
    free(latest_ends);
    return is_paced || error_no_memory(err);
}

static bool remember_uncut(struct selection *selection, size_t words, struct error *err)
{
    if (!selection->filter.values[FILTER_FROM] && !selection->filter.values[FILTER_TO])
        return true;
    selection->uncut_bits = array_new_bulk(words, sizeof *selection->uncut_bits);
    if (!selection->uncut_bits)
        return error_no_memory(err);
    memcpy(selection->uncut_bits, selection->row_bits, words * sizeof *selection->uncut_bits);
    return true;
}

static enum coverage coverage_of_bits(const uint64_t *bits, const struct block *block)
{
    const size_t end = (size_t)block->first + block->count;
    bool has_any = false;
    bool lacks_any = false;
    for (size_t row = block->first; row < end; row = start_of_next_word(row)) {
        const uint64_t mask = mask_of(row, end);
        has_any |= (bits[row / ROWS_PER_WORD] & mask) != 0;
        lacks_any |= (bits[row / ROWS_PER_WORD] & mask) != mask;
        if (has_any && lacks_any)
            return COVERS_PART;
    }
    return has_any ? COVERS_ALL : COVERS_NONE;
}

/* Only the blocks that an edge of the window runs through are looked into. */
static enum coverage cut_to_window(const struct selection *selection, const struct block *block)
{
    const struct profile *profile = selection->profile;
    const uint32_t end = block->first + block->count;
    if (block->count == 0 || selection->from >= selection->to || block->last_end < selection->from ||
        profile->starts[block->first] >= selection->to) {
        drop_rows(selection->row_bits, block->first, end);
        return COVERS_NONE;
    }
    if (profile->starts[block->first] >= selection->from && block->last_end < selection->to)
        return coverage_of_bits(selection->row_bits, block);
    for (uint32_t row = block->first; row < end; row++) {
        if (!is_in_window(selection, row))
            drop_row(selection->row_bits, row);
    }
    return coverage_of_bits(selection->row_bits, block) == COVERS_NONE ? COVERS_NONE : COVERS_PART;
}

bool row_filter_apply(struct selection *selection, const struct progress *progress, struct error *err)
{
    const struct profile *profile = selection->profile;
    bool has_any = selection->filter.keeps_to_steps;
    for (enum filter_kind kind = FILTER_DISPATCHES; kind < FILTER_KIND_COUNT; kind++)
        has_any |= selection->filter.values[kind] != NULL;
    selection->from = INT64_MIN;
    selection->to = INT64_MAX;
    if (!has_any)
        return true;
    const size_t words = profile->dispatch_count / ROWS_PER_WORD + 1;
    selection->row_bits = array_new(words, sizeof *selection->row_bits);
    selection->coverages = array_new(profile->block_count, 1);
    const bool ok = ((selection->row_bits && selection->coverages) || error_no_memory(err)) &&
                    find_window(selection, err) && choose_by_id(selection, err) &&
                    (!filter_needs_origins(&selection->filter) || choose_by_origin(selection, progress, err)) &&
                    (!selection->filter.keeps_to_steps || keep_to_steps(selection, err)) &&
                    remember_uncut(selection, words, err);
    for (uint32_t block = 0; ok && block < profile->block_count; block++)
        selection->coverages[block] = (uint8_t)cut_to_window(selection, &profile->blocks[block]);
    return ok;
}
