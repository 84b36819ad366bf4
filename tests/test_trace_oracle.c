/* Seeded property tests of ranges, steps, gaps, communication and the timeline, against oracles that test every pair
 * and look at every tick. */
#include <stdlib.h>
#include <string.h>

#include "analysis/gaps.h"
#include "analysis/operators.h"
#include "analysis/ranges.h"
#include "analysis/ranks.h"
#include "analysis/step_sums.h"
#include "analysis/timeline.h"
#include "base/array.h"
#include "base/random.h"
#include "host/range_overlaps.h"
#include "profile/builder.h"
#include "profile/index_blocks.h"
#include "runs/combine.h"
#include "support/testing.h"

enum {
    SEEDS = 600,
    MOST_WORK = 90,
    MOST_RANGES = 60,
    THREADS = 3,
    LABELS = 4,
    STEPS = 3,
    STEP_TICKS = 90,
    GPUS = 2,
    HORIZON = 500
};

static const char *const labels[LABELS] = {"p", "q", "r", "s"};

struct work {
    int64_t start, duration; /* no two start together */
    int gpu, stream, thread; /* the last is -1 without a launch call */
    bool communicates;
    int64_t call_start, call_end;
    bool is_selected;
};

struct range {
    int64_t start, end;
    int thread, label;
};

struct trial {
    uint64_t seed;
    struct random random;
    struct work work[MOST_WORK];
    size_t work_count;
    struct range ranges[MOST_RANGES];
    size_t range_count;
    struct profile *whole, *profile;
    struct categories *categories;
    struct selection *selection;
    int64_t from, to;
};

#define assert_same(trial, actual, wanted)                                            \
    expect((int64_t)(actual) == (int64_t)(wanted), "seed %llu: %s is %lld, not %lld", \
           (unsigned long long)(trial)->seed, #actual, (long long)(actual), (long long)(wanted))

static int pick(struct trial *trial, int count)
{
    return (int)random_between(&trial->random, 0, count - 1);
}

/* Ranges nest, cross, touch and repeat at will. */
static void invent(struct trial *trial)
{
    const int longest = (int[]){3, 9, 50}[pick(trial, 3)];
    trial->work_count = 1 + (size_t)pick(trial, MOST_WORK);
    for (size_t i = 0; i < trial->work_count; i++) {
        const int64_t call = pick(trial, 300);
        trial->work[i] = (struct work){i > 0 ? trial->work[i - 1].start + 1 + pick(trial, 4) : 0,
                                       pick(trial, longest),
                                       pick(trial, GPUS),
                                       pick(trial, 2),
                                       pick(trial, 8) ? pick(trial, THREADS) : -1,
                                       pick(trial, 3) == 0,
                                       call,
                                       call + pick(trial, 9),
                                       false};
    }
    trial->range_count = (size_t)pick(trial, MOST_RANGES);
    for (struct range *range = trial->ranges; range < trial->ranges + trial->range_count; range++) {
        const int64_t start = (int64_t)pick(trial, 60) * 5;
        *range = (struct range){start, start + pick(trial, pick(trial, 3) ? 30 : 200), pick(trial, THREADS),
                                pick(trial, LABELS)};
    }
}

static void add_host(const struct trial *trial, struct host_events *events)
{
    for (const struct range *range = trial->ranges; range < trial->ranges + trial->range_count; range++) {
        const char *label = formatted("%s, op_id = %d", labels[range->label], (int)(range - trial->ranges));
        host_add_range(events, (struct host_range){range->start, range->end, host_thread(events, 1, range->thread),
                                                   host_text(events, label, strlen(label)), NO_TEXT, RANGE_MARKED});
    }
    /* On a thread that launches nothing. */
    for (int64_t step = 0; step < STEPS; step++) {
        const char *label = formatted("step %d", (int)step);
        host_add_range(events, (struct host_range){step * STEP_TICKS, (step + 1) * STEP_TICKS - 1,
                                                   host_thread(events, 1, THREADS),
                                                   host_text(events, label, strlen(label)), NO_TEXT, RANGE_MARKED});
    }
    for (size_t i = trial->work_count; i-- > 0;) {
        const struct work *work = &trial->work[i];
        host_add_link(events, (struct host_link){work->start, work->duration, work->stream, work->gpu, i, 0, NO_CALL});
        if (work->thread >= 0)
            host_add_call(events,
                          (struct host_call){work->call_start, work->call_end, i, host_thread(events, 1, work->thread),
                                             host_text(events, "launch", 6)});
    }
}

static void build(struct trial *trial)
{
    struct error err;
    struct builder *builder = NULL;
    struct rules *rules = NULL;
    struct host_events events = {0};
    assert_ok(builder_new(&builder, &err));
    builder_set_block_bits(builder, (unsigned[]){0, 3, 6, BLOCK_MAX_BITS}[pick(trial, 4)]);
    for (uint32_t i = 0; i < trial->work_count; i++) {
        const struct work *work = &trial->work[i];
        assert_ok(builder_add_group(builder,
                                    &(struct group_description){.kernel = work->communicates ? "nccl" : "gemm",
                                                                .gpu_number = work->gpu,
                                                                .stream = work->stream},
                                    &err) &&
                  builder_add_dispatch(builder, (struct dispatch){work->start, work->duration, i, 0}, &err));
    }
    add_host(trial, &events);
    assert_true(host_sources_take(builder_host_sources(builder), &events, NO_VALUE));
    assert_ok(builder_finish(builder, "trial", NULL, &trial->whole, &err));
    builder_free(builder);
    trial->profile = trial->whole;
    assert_ok(pick(trial, 4) > 0 || profile_combine(&(struct part){trial->whole, NO_VALUE, false}, 1, 1, "renamed",
                                                    NULL, &trial->profile, &err));
    assert_ok(rules_load("./rules.ini", &rules, &err) &&
              categories_new(trial->profile, rules, NULL, &trial->categories, &err));
}

static bool holds(const struct range *range, const struct work *work)
{
    return range->thread == work->thread && range->start <= work->call_start && range->end >= work->call_end;
}

static bool is_in_label(const struct trial *trial, const struct work *work, int label)
{
    for (const struct range *range = trial->ranges; range < trial->ranges + trial->range_count; range++) {
        if (range->label == label && holds(range, work))
            return true;
    }
    return false;
}

static int64_t step_of(const struct work *work)
{
    return work->thread >= 0 && work->call_start / STEP_TICKS < STEPS ? work->call_start / STEP_TICKS : NO_VALUE;
}

static void select_some(struct trial *trial)
{
    struct error err;
    struct filter filter = {0};
    const int label = pick(trial, 3) ? -1 : pick(trial, LABELS);
    const int step = pick(trial, 3) ? -1 : pick(trial, STEPS);
    trial->from = pick(trial, 2) ? 0 : pick(trial, 100);
    trial->to = pick(trial, 2) ? HORIZON : trial->from + 1 + pick(trial, 150);
    assert_ok(
        filter_set(&filter, FILTER_RANGE, label < 0 ? NULL : formatted("^%s$", labels[label]), &err) &&
        filter_set(&filter, FILTER_STEPS, step < 0 ? NULL : formatted("%d", step), &err) &&
        filter_set(&filter, FILTER_FROM, formatted("%dns", (int)trial->from), &err) &&
        filter_set(&filter, FILTER_TO, formatted("%dns", (int)trial->to), &err) &&
        selection_compute(trial->profile, trial->categories, &filter, OVERLAP_GPU, NULL, &trial->selection, &err));
    for (struct work *work = trial->work; work < trial->work + trial->work_count; work++) {
        work->is_selected = (label < 0 || is_in_label(trial, work, label)) && (step < 0 || step_of(work) == step) &&
                            work->start < trial->to && work->start + MAX(work->duration, 1) > trial->from;
        assert_same(trial, selection_has(trial->selection, (uint32_t)(work - trial->work)), work->is_selected);
    }
    filter_free(&filter);
}

static int64_t length_of(const struct trial *trial, const struct work *work)
{
    return work->is_selected ? MIN(work->start + work->duration, trial->to) - MAX(work->start, trial->from) : 0;
}

static void check_label(const struct trial *trial, const struct range_rows *rows, int label)
{
    struct range_row wanted = {0};
    struct range_row found = {0};
    for (const struct work *work = trial->work; work < trial->work + trial->work_count; work++) {
        wanted.sums.calls += work->is_selected && is_in_label(trial, work, label);
        wanted.sums.total += is_in_label(trial, work, label) ? length_of(trial, work) : 0;
    }
    for (const struct range *range = trial->ranges; range < trial->ranges + trial->range_count; range++) {
        bool is_used = false;
        for (const struct work *work = trial->work; work < trial->work + trial->work_count; work++)
            is_used |= work->is_selected && holds(range, work);
        wanted.instances += is_used && range->label == label;
    }
    for (size_t i = 0; i < rows->count; i++)
        found = strcmp(contexts_text(profile_known_contexts(trial->profile), rows->list[i].label), labels[label]) == 0
                    ? rows->list[i]
                    : found;
    assert_same(trial, found.sums.calls, wanted.sums.calls);
    assert_same(trial, found.sums.total, wanted.sums.total);
    assert_same(trial, found.instances, wanted.instances);
}

static int64_t extent_of(const struct range *range)
{
    return range->end - range->start;
}

static bool overlaps_another(const struct trial *trial, const struct range *a)
{
    for (const struct range *b = trial->ranges; b < trial->ranges + trial->range_count; b++) {
        const bool crosses = (a->start < b->start && a->end < b->end) || (b->start < a->start && b->end < a->end);
        for (const struct work *work = trial->work; crosses && work < trial->work + trial->work_count; work++) {
            if (holds(a, work) && holds(b, work))
                return true;
        }
    }
    return false;
}

/* Of two ranges of one length, the one that starts later is the inner; of twins, the one listed later. */
static bool is_inner(const struct range *a, const struct range *b)
{
    if (extent_of(a) != extent_of(b))
        return extent_of(a) < extent_of(b);
    return a->start != b->start ? a->start > b->start : a > b;
}

static const struct range *parent_of(const struct trial *trial, const struct range *range)
{
    const struct range *best = NULL;
    const bool overlaps = overlaps_another(trial, range);
    for (const struct range *other = trial->ranges; other < trial->ranges + trial->range_count; other++) {
        if (other->thread == range->thread && other->start <= range->start && other->end >= range->end &&
            is_inner(range, other) && (!best || is_inner(other, best)) && !(overlaps && overlaps_another(trial, other)))
            best = other;
    }
    return best;
}

/* Each label ends in the place of its range. */
static const struct range *range_of(const struct trial *trial, uint32_t frame)
{
    if (frame == NO_PARENT || frame < FIRST_REAL_RANGE)
        return NULL;
    return &trial->ranges[strtol(strrchr(frame_label(profile_known_contexts(trial->profile), frame), ' '), NULL, 10)];
}

static void check_frames(const struct trial *trial)
{
    const struct launch_contexts *contexts = profile_known_contexts(trial->profile);
    for (uint32_t frame = FIRST_REAL_RANGE; frame < contexts->frame_count; frame++)
        assert_same(trial, range_of(trial, contexts->frames[frame].parent) == parent_of(trial, range_of(trial, frame)),
                    true);
    for (uint32_t row = 0; row < trial->work_count; row++) {
        const struct range *shortest = NULL;
        uint64_t wanted = 0;
        for (const struct range *range = trial->ranges; range < trial->ranges + trial->range_count; range++) {
            if (!holds(range, &trial->work[row]))
                continue;
            wanted |= UINT64_C(1) << (range - trial->ranges);
            shortest = !shortest || is_inner(range, shortest) ? range : shortest;
        }
        assert_same(trial, range_of(trial, contexts->of_dispatch[row].frame) == shortest, true);
        assert_same(trial, range_of(trial, contexts_operator(contexts, row)) == shortest, true);
        uint32_t frames[MOST_RANGES];
        uint64_t listed = 0;
        for (size_t i = contexts_list_ranges(contexts, row, frames, MOST_RANGES); i-- > 0;)
            listed ^= UINT64_C(1) << (range_of(trial, frames[i]) - trial->ranges);
        assert_same(trial, listed, wanted);
    }
}

static void check_ranges(const struct trial *trial)
{
    struct error err;
    struct range_rows flat = {0};
    struct range_rows tree = {0};
    assert_ok(ranges_compute(trial->selection, (struct scope){0}, NULL, RANGES_BY_NAME, NULL, &flat, &err) &&
              ranges_compute(trial->selection, (struct scope){0}, NULL, RANGES_BY_PLACE, NULL, &tree, &err));
    for (int label = 0; label < LABELS; label++)
        check_label(trial, &flat, label);
    int64_t elapsed = 0;
    for (const struct range_row *row = tree.list; row < tree.list + tree.count; row++) {
        /* Choosing a row selects just what the row counts. */
        struct filter filter;
        struct selection *chosen = NULL;
        assert_ok(filter_copy(&trial->selection->filter, &filter, &err) &&
                  filter_set(&filter, FILTER_RANGE_PATH, row->path, &err) &&
                  selection_compute(trial->profile, trial->categories, &filter, OVERLAP_GPU, NULL, &chosen, &err));
        assert_same(trial, chosen->all.tally.calls, row->sums.calls);
        assert_same(trial, chosen->all.tally.total, row->sums.total);
        assert_same(trial, chosen->all.tally.longest, row->sums.longest);
        elapsed += row->depth == 0 ? row->sums.elapsed : 0;
        selection_free(chosen);
        filter_free(&filter);
    }
    /* Work in ranges that overlap is in several rows. */
    bool has_overlaps = false;
    for (size_t i = 0; i < trial->range_count; i++)
        has_overlaps |= overlaps_another(trial, &trial->ranges[i]);
    assert_same(trial, has_overlaps ? MIN(elapsed, trial->selection->all.elapsed) : elapsed,
                trial->selection->all.elapsed);
    range_rows_free(&flat);
    range_rows_free(&tree);
}

enum { ANY = -1 };

/* The first selected work that runs in that tick, or NULL. */
static const struct work *work_at(const struct trial *trial, int64_t time, int64_t gpu, int64_t stream,
                                  int communicates)
{
    for (const struct work *work = trial->work;
         time >= trial->from && time < trial->to && work < trial->work + trial->work_count; work++) {
        if (work->is_selected && work->gpu == gpu && (stream == ANY || work->stream == stream) &&
            (communicates == ANY || work->communicates == communicates) && work->start <= time &&
            time < work->start + work->duration)
            return work;
    }
    return NULL;
}

static void check_gaps(const struct trial *trial)
{
    enum { LIMIT = 2 };
    struct error err;
    struct gaps all = {0};
    struct gaps longest = {0};
    assert_ok(gaps_compute(trial->selection, 0, NULL, &all, &err) &&
              gaps_compute(trial->selection, LIMIT, NULL, &longest, &err));
    int64_t idle = 0;
    size_t kept = 0;
    for (const struct gap *gap = all.list; gap < all.list + all.count; gap++) {
        const int gpu = trial->work[gap->after].gpu;
        int longer = 0;
        for (int64_t time = gap->start; time < gap->start + gap->duration; time++)
            assert_null(work_at(trial, time, gpu, ANY, ANY));
        const struct work *before = &trial->work[gap->before];
        const struct work *after = &trial->work[gap->after];
        assert_same(trial, MAX(before->start + before->duration, trial->selection->from), gap->start);
        assert_same(trial, MIN(after->start, trial->selection->to), gap->start + gap->duration);
        for (const struct gap *other = all.list; other < all.list + all.count; other++)
            longer += trial->work[other->after].gpu == gpu &&
                      (other->duration > gap->duration || (other->duration == gap->duration && other < gap));
        if (longer < LIMIT) {
            assert_true(kept < longest.count);
            assert_same(trial, longest.list[kept].after, gap->after);
            kept++;
        }
        /* Those at the window's edges lie outside the span. */
        idle += selection_has(trial->selection, gap->before) && selection_has(trial->selection, gap->after)
                    ? gap->duration
                    : 0;
    }
    assert_same(trial, idle, selection_idle(trial->selection, NO_VALUE));
    assert_same(trial, longest.count, kept);
    free(all.list);
    free(longest.list);
}

static void check_communication(const struct trial *trial)
{
    struct error err;
    struct ranks ranks = {0};
    assert_ok(ranks_compute(trial->selection, NULL, &ranks, &err));
    for (uint32_t gpu = 0; gpu < trial->profile->gpu_count; gpu++) {
        struct rank_sums wanted = {0};
        for (int64_t time = 0; time < HORIZON; time++) {
            const bool communicates = work_at(trial, time, trial->profile->gpus[gpu].number, ANY, true);
            wanted.communication += communicates;
            wanted.exposed += communicates && !work_at(trial, time, trial->profile->gpus[gpu].number, ANY, false);
        }
        assert_same(trial, ranks.gpus[gpu].communication, wanted.communication);
        assert_same(trial, ranks.gpus[gpu].exposed, wanted.exposed);
    }
    ranks_free(&ranks);
}

static void check_timeline(struct trial *trial)
{
    struct error err;
    struct timeline timeline = {0};
    assert_ok(timeline_build(trial->selection, true, NULL, &timeline, &err));
    for (size_t i = 0; i < timeline.count * 6; i++) {
        const struct lane *lane = &timeline.lanes[i / 6];
        const int64_t from = pick(trial, 250);
        const int64_t to = from + 1 + pick(trial, i % 2 ? SLICE_SAMPLES - 2 : 250);
        int64_t ticks[2] = {0};
        for (int64_t time = from; time < to; time++) {
            const struct work *work = work_at(trial, time, trial->profile->gpus[lane->gpu].number,
                                              lane->kind == LANE_STREAM ? lane->stream : ANY, ANY);
            ticks[work && work->communicates] += work != NULL;
        }
        const struct slice slice = lane_slice(&timeline, lane, from, to);
        assert_same(trial, slice.busy, ticks[0] + ticks[1]);
        /* The rules put comm first. */
        if (i % 2 && ticks[0] != ticks[1])
            assert_same(trial, slice.category, ticks[0] > ticks[1]);
    }
    timeline_free(&timeline);
}

static void check_steps(const struct trial *trial)
{
    struct error err;
    struct step_sums *steps = NULL;
    assert_ok(steps_compute(trial->selection, NULL, &steps, &err));
    const struct launch_contexts *contexts = profile_known_contexts(trial->profile);
    for (uint32_t step = 0; step < contexts->step_count; step++) {
        struct filter filter;
        struct selection *alone = NULL;
        if (steps[step].calls == 0)
            continue;
        assert_ok(filter_copy(&trial->selection->filter, &filter, &err) &&
                  filter_set(&filter, FILTER_STEPS, formatted("%d", (int)contexts->steps[step].number), &err) &&
                  selection_compute(trial->profile, trial->categories, &filter, OVERLAP_GPU, NULL, &alone, &err));
        assert_same(trial, steps[step].calls, alone->all.tally.calls);
        assert_same(trial, steps[step].busy, alone->all.elapsed);
        assert_same(trial, steps[step].span, selection_span(alone));
        selection_free(alone);
        filter_free(&filter);
    }
    free(steps);
}

static void random_traces_agree_with_the_oracles(void **state)
{
    (void)state;
    write_file("rules.ini", "[comm]\nmatch=nccl\n");
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct trial trial = {.seed = seed, .random = {seed}};
        invent(&trial);
        build(&trial);
        select_some(&trial);
        check_ranges(&trial);
        check_frames(&trial);
        check_steps(&trial);
        check_gaps(&trial);
        check_communication(&trial);
        check_timeline(&trial);
        selection_free(trial.selection);
        categories_free(trial.categories);
        profile_free(trial.profile != trial.whole ? trial.profile : NULL);
        profile_free(trial.whole);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {SANDBOXED(random_traces_agree_with_the_oracles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
