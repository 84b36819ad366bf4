/* Seeded property tests of idle time, calls, the host's time in ranges and the timeline's tracks, against oracles that
 * look at every tick. Starts tie, ranges cross, and two processes of two threads share two GPUs. */
#include <stdlib.h>
#include <string.h>

#include "analysis/api_calls.h"
#include "analysis/idle.h"
#include "analysis/ranges.h"
#include "analysis/tracks.h"
#include "base/array.h"
#include "base/random.h"
#include "profile/builder.h"
#include "support/testing.h"

enum { SEEDS = 400, MOST_WORK = 40, MOST_EVENTS = 200, THREADS = 4, PROCESSES = 2, GPUS = 2, HORIZON = 420 };
enum { LAUNCH, ALLOCATE, SYNCHRONISE, FIRST_LABEL, NAME_COUNT = FIRST_LABEL + 3 };

static const char *const names[NAME_COUNT] = {"cudaLaunchKernel", "cudaMalloc", "cudaDeviceSynchronize", "p", "q", "r"};

/* A call or a range, by its name. */
struct event {
    int64_t start, end;
    int thread, name;
};

struct work {
    int64_t start, end;
    int gpu;
    const struct event *call; /* or NULL */
};

struct trial {
    uint64_t seed;
    struct random random;
    struct work work[MOST_WORK];
    size_t work_count;
    struct event events[MOST_EVENTS];
    size_t event_count;
    struct profile *profile;
    struct categories *categories;
    struct selection *selection;
    const struct activities *activities;
};

#define assert_same(trial, actual, wanted)                                            \
    expect((int64_t)(actual) == (int64_t)(wanted), "seed %llu: %s is %lld, not %lld", \
           (unsigned long long)(trial)->seed, #actual, (long long)(actual), (long long)(wanted))
#define EACH_WORK(trial, one) \
    for (const struct work *(one) = (trial)->work; (one) < (trial)->work + (trial)->work_count; (one)++)
#define EACH_EVENT(trial, one) \
    for (const struct event *(one) = (trial)->events; (one) < (trial)->events + (trial)->event_count; (one)++)

static int pick(struct trial *trial, int count)
{
    return (int)random_between(&trial->random, 0, count - 1);
}

static bool has_twin(const struct trial *trial, struct event range)
{
    EACH_EVENT (trial, other) {
        if (other->thread == range.thread && other->start == range.start && other->end == range.end)
            return true;
    }
    return false;
}

/* A thread's calls follow one another, and may touch or have no length. */
static void invent(struct trial *trial)
{
    for (int thread = 0; thread < THREADS; thread++) {
        for (int64_t time = pick(trial, 9), left = pick(trial, 30); left > 0 && time < 350; left--) {
            const int64_t end = time + pick(trial, 12);
            trial->events[trial->event_count++] = (struct event){time, end, thread, ALLOCATE + pick(trial, 2)};
            time = MAX(end + pick(trial, 2) * (int64_t)pick(trial, 25), time + 1);
        }
    }
    const size_t call_count = trial->event_count;
    trial->work_count = 2 + (size_t)pick(trial, MOST_WORK - 1);
    for (int64_t i = 0, start = 20; i < (int64_t)trial->work_count; i++) {
        /* Of two that start together, the longer comes first. */
        const bool ties = i % 2 == 1 && pick(trial, 2) == 1;
        start += ties ? 0 : 1 + pick(trial, 9);
        const int64_t length = ties ? 1 : 2 + pick(trial, 7);
        struct event *call = &trial->events[pick(trial, (int)call_count + 1)];
        const bool launches = call < trial->events + call_count && call->name != LAUNCH && call->start <= start;
        call->name = launches ? LAUNCH : call->name;
        trial->work[i] = (struct work){start, start + length, pick(trial, GPUS), launches ? call : NULL};
    }
    for (int left = pick(trial, 40); left > 0; left--) {
        const int64_t start = pick(trial, 60) * INT64_C(5);
        const struct event range = {start, start + 1 + pick(trial, pick(trial, 3) ? 20 : 110), pick(trial, THREADS),
                                    FIRST_LABEL + pick(trial, NAME_COUNT - FIRST_LABEL)};
        if (!has_twin(trial, range))
            trial->events[trial->event_count++] = range;
    }
}

static void add_host(const struct trial *trial, struct host_events *events)
{
    EACH_EVENT (trial, event) {
        const uint32_t thread = host_thread(events, 1 + event->thread % PROCESSES, event->thread);
        const uint32_t text = host_text(events, names[event->name], strlen(names[event->name]));
        if (event->name >= FIRST_LABEL)
            host_add_range(events, (struct host_range){event->start, event->end, thread, text, NO_TEXT, RANGE_MARKED});
        else
            host_add_call(events, (struct host_call){event->start, event->end, (uint64_t)(event - trial->events) + 1,
                                                     thread, text});
    }
    EACH_WORK (trial, work) {
        if (work->call)
            host_add_link(events,
                          (struct host_link){work->start, work->end - work->start, (work - trial->work) % 2, work->gpu,
                                             (uint64_t)(work->call - trial->events) + 1, 0, NO_CALL});
    }
}

static void choose(struct trial *trial, struct filter *filter, enum overlap overlap)
{
    struct error err;
    selection_free(trial->selection);
    assert_ok(selection_compute(trial->profile, trial->categories, filter, overlap, NULL, &trial->selection, &err));
    filter_free(filter);
}

static void build(struct trial *trial)
{
    struct error err;
    struct builder *builder = NULL;
    struct rules *rules = NULL;
    struct host_events events = {0};
    assert_ok(builder_new(&builder, &err));
    builder_set_block_bits(builder, (unsigned[]){0, 3, BLOCK_MAX_BITS}[pick(trial, 3)]);
    EACH_WORK (trial, work) {
        const uint32_t i = (uint32_t)(work - trial->work);
        const struct group_description group = {
            .kernel = i % 3 ? "gemm" : "nccl", .gpu_number = work->gpu, .stream = i % 2};
        assert_ok(builder_add_group(builder, &group, &err) &&
                  builder_add_dispatch(builder, (struct dispatch){work->start, work->end - work->start, i, 0}, &err));
    }
    add_host(trial, &events);
    assert_true(host_sources_take(builder_host_sources(builder), &events, NO_VALUE));
    assert_ok(builder_finish(builder, "trial", NULL, &trial->profile, &err));
    builder_free(builder);
    assert_ok(rules_load("./rules.ini", &rules, &err) &&
              categories_new(trial->profile, rules, NULL, &trial->categories, &err) &&
              (trial->activities = profile_derive(trial->profile, &activity_derivation, NULL, &err)));
    choose(trial, &(struct filter){0}, OVERLAP_GPU);
}

/* The work that ends the gap which that tick is in; NULL if it is in none. */
static const struct work *awaited(const struct trial *trial, int gpu, int64_t time)
{
    const struct work *next = NULL;
    bool has_begun = false;
    EACH_WORK (trial, work) {
        if (work->gpu != gpu)
            continue;
        if (work->start <= time && time < work->end)
            return NULL;
        has_begun |= work->start <= time;
        next = !next && work->start > time ? work : next;
    }
    return has_begun ? next : NULL;
}

static bool is_open(const struct event *event, int64_t time)
{
    return event->start <= time && time < event->end;
}

/* A call, or else the range that began last, and the shorter of two such. NAME_COUNT for nothing. */
static int doing_at(const struct trial *trial, int thread, int64_t time)
{
    const struct event *best = NULL;
    EACH_EVENT (trial, event) {
        if (event->thread != thread || !is_open(event, time))
            continue;
        if (event->name < FIRST_LABEL)
            return event->name;
        if (!best || event->start > best->start || (event->start == best->start && event->end < best->end))
            best = event;
    }
    return best ? best->name : NAME_COUNT;
}

static int number_of(const char *name)
{
    int number = 0;
    while (number < NAME_COUNT && strcmp(name, names[number]) != 0)
        number++;
    return number;
}

/* Of work that ends together, the last to start counts. */
static int blamed_at(const struct trial *trial, const struct work *next, int64_t time)
{
    const struct work *before = NULL;
    EACH_WORK (trial, work)
        before = work->gpu == next->gpu && work->end <= time && (!before || work->end >= before->end) ? work : before;
    const int own = doing_at(trial, next->call->thread, time);
    const bool hands_over =
        before && before->call && before->call->thread % PROCESSES == next->call->thread % PROCESSES;
    return own == NAME_COUNT && hands_over ? doing_at(trial, before->call->thread, time) : own;
}

static void check_idle(const struct trial *trial)
{
    struct error err;
    struct idle_rows rows = {0};
    int64_t by_cause[IDLE_CAUSE_COUNT] = {0};
    int64_t by_activity[NAME_COUNT + 1] = {0};
    for (int64_t tick = 0; tick < (int64_t)GPUS * HORIZON; tick++) {
        const int64_t time = tick / GPUS;
        const struct work *next = awaited(trial, (int)(tick % GPUS), time);
        if (!next)
            continue;
        const struct event *call = next->call;
        by_cause[!call                ? IDLE_UNKNOWN
                 : time < call->start ? IDLE_HOST
                 : time < call->end   ? IDLE_LAUNCH
                                      : IDLE_QUEUED]++;
        if (call && time < call->start)
            by_activity[blamed_at(trial, next, time)]++;
    }
    assert_ok(idle_compute(trial->selection, trial->activities, 0, NULL, &rows, &err));
    for (enum idle_cause cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
        assert_same(trial, rows.by_cause[cause], by_cause[cause]);
    for (const struct idle_row *row = rows.list; row < rows.list + rows.count; row++) {
        int64_t in_gaps = 0;
        for (size_t i = 0; i < row->longest.count; i++)
            in_gaps += row->longest.list[i].weight;
        assert_same(trial, in_gaps, row->idle);
        assert_same(trial, row->longest.count, row->gaps);
        if (row->cause == IDLE_HOST)
            assert_same(trial, row->idle, by_activity[number_of(row->detail)]);
    }
    idle_rows_free(&rows);
}

/* How many of the GPUs that a process launches on are idle. */
static int64_t idle_gpus(const struct trial *trial, int process, int64_t time)
{
    bool uses[GPUS] = {false};
    int64_t count = 0;
    EACH_WORK (trial, work)
        uses[work->gpu] |= work->call && work->call->thread % PROCESSES == process;
    for (int gpu = 0; gpu < GPUS; gpu++)
        count += uses[gpu] && awaited(trial, gpu, time);
    return count;
}

static void check_call(const struct trial *trial, const struct api_row *row, int name)
{
    struct spread wanted = {.shortest = INT64_MAX};
    int64_t idle = 0;
    int64_t queued = 0;
    EACH_EVENT (trial, call) {
        if (call->name != name)
            continue;
        wanted.count++;
        wanted.total += call->end - call->start;
        wanted.shortest = MIN(wanted.shortest, call->end - call->start);
        wanted.longest = MAX(wanted.longest, call->end - call->start);
        for (int64_t time = call->start; time < call->end; time++)
            idle += idle_gpus(trial, call->thread % PROCESSES, time);
    }
    EACH_WORK (trial, work)
        queued += work->call && name == LAUNCH ? MAX(work->start - work->call->end, 0) : 0;
    assert_same(trial, row->durations.count, wanted.count);
    assert_same(trial, row->durations.total, wanted.total);
    assert_same(trial, row->durations.shortest, wanted.shortest);
    assert_same(trial, row->durations.longest, wanted.longest);
    assert_same(trial, row->gpu_idle == NO_VALUE ? 0 : row->gpu_idle, idle);
    assert_same(trial, row->queued, queued);
    /* Twice the median has at least half of the calls on either side. */
    int64_t below = 0;
    int64_t above = 0;
    EACH_EVENT (trial, call) {
        below += call->name == name && 2 * (call->end - call->start) < row->durations.doubled_median;
        above += call->name == name && 2 * (call->end - call->start) > row->durations.doubled_median;
    }
    assert_same(trial, 2 * MAX(below, above) <= wanted.count, true);
}

static void check_calls(const struct trial *trial)
{
    struct error err;
    struct api_rows rows = {0};
    const struct host_index *index = trial->activities->index;
    int64_t total = 0;
    assert_ok(api_compute(trial->selection, (struct scope){.kind = SCOPE_ALL}, index, 3, NULL, &rows, &err));
    for (size_t i = 0; i < rows.count; i++)
        check_call(trial, &rows.list[i], number_of(index_text(index, rows.list[i].name)));
    EACH_EVENT (trial, call)
        total += call->name < FIRST_LABEL ? call->end - call->start : 0;
    assert_same(trial, rows.total, total);
    api_rows_free(&rows);
}

static void check_label(const struct trial *trial, const struct range_rows *rows, int name)
{
    int64_t host = 0;
    int64_t idle = 0;
    for (int64_t tick = 0; tick < (int64_t)PROCESSES * HORIZON; tick++) {
        bool is_in = false;
        EACH_EVENT (trial, range)
            is_in |= range->name == name && range->thread % PROCESSES == tick % PROCESSES &&
                     is_open(range, tick / PROCESSES);
        host += is_in;
        idle += is_in ? idle_gpus(trial, (int)(tick % PROCESSES), tick / PROCESSES) : 0;
    }
    const struct range_row *found = NULL;
    for (const struct range_row *row = rows->list; row < rows->list + rows->count; row++)
        found = number_of(index_text(trial->activities->index, row->label)) == name ? row : found;
    assert_same(trial, found && found->gpu_idle != NO_VALUE ? found->gpu_idle : 0, idle);
    if (found)
        assert_same(trial, found->host, host);
}

static void check_ranges(const struct trial *trial)
{
    struct error err;
    struct range_rows rows = {0};
    assert_ok(ranges_compute(trial->selection, (struct scope){.kind = SCOPE_ALL}, trial->activities->index,
                             RANGES_BY_NAME, NULL, &rows, &err));
    for (int name = FIRST_LABEL; name < NAME_COUNT; name++)
        check_label(trial, &rows, name);
    range_rows_free(&rows);
}

/* At every tick, a thread's tracks hold what is open then, and nothing else. */
static void check_tracks(const struct trial *trial, uint32_t thread)
{
    const struct host_index *index = trial->activities->index;
    struct track calls;
    uint32_t *places = track_of_calls(index, thread, &calls);
    assert_non_null(places);
    for (int64_t time = 0; time < HORIZON; time++) {
        int64_t surplus[NAME_COUNT + 1] = {0};
        for (uint32_t level = 0; level <= index->threads[thread].level_count; level++) {
            const struct track track = level == 0 ? calls : track_of_ranges(index, thread, level - 1);
            struct block block;
            struct text label = {0};
            if (!track_find(&track, time, time, time + 1, &block))
                continue;
            track_label(&track, block, &label);
            surplus[number_of(text_string(&label))] += block.end - block.start;
            text_free(&label);
        }
        EACH_EVENT (trial, event) {
            if (event->thread == index->contexts->threads[thread].id.thread && is_open(event, time))
                surplus[event->name] -= event->end - event->start;
        }
        for (int name = 0; name <= NAME_COUNT; name++)
            assert_same(trial, surplus[name], 0);
    }
    free(places);
}

static void check_filtered_sum(struct trial *trial)
{
    struct error err;
    struct filter filter = {0};
    struct idle_rows rows = {0};
    const int from = pick(trial, 80);
    int64_t sum = 0;
    assert_ok(
        filter_set(&filter, FILTER_CATEGORIES, pick(trial, 2) ? "comm" : NULL, &err) &&
        filter_set(&filter, FILTER_FROM, pick(trial, 2) ? formatted("%dns", from) : NULL, &err) &&
        filter_set(&filter, FILTER_TO, pick(trial, 2) ? formatted("%dns", from + 1 + pick(trial, 90)) : NULL, &err));
    choose(trial, &filter, pick(trial, 2) ? OVERLAP_GPU : OVERLAP_MERGED);
    assert_ok(idle_compute(trial->selection, trial->activities, 1, NULL, &rows, &err));
    for (size_t i = 0; i < rows.count; i++)
        sum += rows.list[i].idle;
    /* A filter hides work, but makes no GPU more or less idle. */
    int64_t really_idle = 0;
    for (uint32_t gpu = 0; trial->selection->overlap == OVERLAP_GPU && gpu < trial->profile->gpu_count; gpu++) {
        const struct tally *work = &trial->selection->gpus[gpu].tally;
        for (int64_t time = work->first_start; work->calls > 0 && time < work->last_end; time++)
            really_idle += awaited(trial, (int)trial->profile->gpus[gpu].number, time) != NULL;
    }
    for (size_t i = 0; trial->selection->overlap == OVERLAP_GPU && i < rows.count; i++)
        really_idle -=
            rows.list[i].detail && strcmp(rows.list[i].detail, FILTERED_OUT_NAME) == 0 ? 0 : rows.list[i].idle;
    assert_same(trial, really_idle, 0);
    assert_same(trial, sum,
                trial->selection->all.tally.calls > 0 ? selection_span(trial->selection) - trial->selection->all.elapsed
                                                      : 0);
    idle_rows_free(&rows);
}

static void random_hosts_agree_with_the_oracles(void **state)
{
    (void)state;
    write_file("rules.ini", "[comm]\nmatch=nccl\n");
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct trial trial = {.seed = seed, .random = {seed}};
        invent(&trial);
        build(&trial);
        check_idle(&trial);
        check_calls(&trial);
        check_ranges(&trial);
        for (uint32_t thread = 0; thread < trial.activities->index->contexts->thread_count; thread++)
            check_tracks(&trial, thread);
        check_filtered_sum(&trial);
        selection_free(trial.selection);
        categories_free(trial.categories);
        profile_free(trial.profile);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {SANDBOXED(random_hosts_agree_with_the_oracles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
