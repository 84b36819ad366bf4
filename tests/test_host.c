/* A profile's whole host: every call, range and Python frame, from files, the cache and libraries. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "host/autograd.h"
#include "host/launch_context.h"
#include "host/near_sort.h"
#include "profile/builder.h"
#include "runs/combine.h"
#include "runs/load.h"
#include "runs/profile_cache.h"
#include "runs/run_loading.h"
#include "store/workloads.h"
#include "support/fixtures.h"
#include "support/torch_fixtures.h"

#define FRAME(name, tid, ts, dur) EVENT("python_function", name, 50, tid, ts, dur, "\"Python id\":1")
#define TRACE_WITH_FRAMES                \
    FRAME("train.py(3): main", 1, 0, 90) \
    FRAME("load", 7, 1, 2)               \
    ANNOTATION("idle", 60, 5)            \
    ANNOTATION("forward", 5, 20)         \
    CALL("cudaGetDevice", 1, 6, 1, 8) LAUNCH(1, 10, 9) KERNEL("a", 7, 20, 10, 9) FRAME("load", 7, 4, 2)
#define ITS_HOST                                                                                                      \
    "launch cudaLaunchKernel 10000-12000 #9; call cudaGetDevice 6000-7000 #8; range idle 60000-65000; range forward " \
    "5000-25000; frame train.py(3): main 0-90000 on 1; frame load 1000-3000 on 7; frame load 4000-6000 on 7; "

static void describe_ranges(const struct host_events *events, const char *kind, const struct host_range *ranges,
                            size_t count, struct text *out)
{
    for (size_t i = 0; i < count; i++)
        text_printf(out, "%s %s %lld-%lld; ", kind, (const char *)interner_key(&events->texts, ranges[i].label),
                    (long long)ranges[i].start, (long long)ranges[i].end);
}

static const char *describe(const struct profile *profile)
{
    struct error err;
    struct text out = {0};
    const struct host_sources *host = NULL;
    assert_ok(profile_host(profile, NULL, &host, &err));
    for (size_t source = 0; source < host->count; source++) {
        const struct host_events *events = &host->list[source].events;
        for (size_t i = 0; i < events->call_count; i++) {
            const struct host_call *call = &events->calls[i];
            text_printf(&out, "%s %s %lld-%lld #%d; ", i < events->launch_count ? "launch" : "call",
                        (const char *)interner_key(&events->texts, call->name), (long long)call->start,
                        (long long)call->end, call->key == NO_CALL_KEY ? -1 : (int)(call->key & INT32_MAX));
        }
        describe_ranges(events, "range", events->ranges, events->range_count, &out);
        describe_ranges(events, "across threads", events->cross_thread_ranges, events->cross_thread_range_count, &out);
        for (size_t i = 0; i < events->python_frame_count; i++) {
            const struct python_frame *frame = &events->python_frames[i];
            text_printf(&out, "frame %s %lld-%lld on %lld; ",
                        (const char *)interner_key(&events->python_names, frame->name), (long long)frame->start,
                        (long long)frame->end, (long long)host_thread_at(events, frame->thread)->thread);
        }
    }
    host_explain_pruning(host, &out);
    return kept(text_take(&out));
}

/* The launch context comes first, which must leave the host whole. */
static const char *host_of(const char *path, const char *workload)
{
    struct error err;
    struct profile *profile = NULL;
    const struct launch_contexts *contexts = NULL;
    assert_ok(profile_load(path, &(struct load_options){.workload = workload}, &profile, &err) &&
              profile_launch_contexts(profile, NULL, &contexts, &err));
    const char *host = describe(profile);
    assert_string_equal(describe(profile), host);
    profile_free(profile);
    return host;
}

static const char *imported(const char *path, const char *library)
{
    assert_int_equal(gpuscope("database", "--import", "-w", path, "--db", library).status, 0);
    return library;
}

static void a_trace_keeps_all_of_its_host(void **state)
{
    (void)state;
    const char *path = write_trace("t.json", TRACE_WITH_FRAMES, "");
    assert_string_equal(host_of(path, NULL), ITS_HOST);
    imported(path, "file.db");
    assert_int_equal(
        run_words(WORDS(GPUSCOPE_BINARY, "database", "--import", "-w", "-", "--db", "pipe.db"), read_whole_file(path))
            .status,
        0);
    assert_int_equal(remove(path), 0);
    assert_string_equal(host_of("file.db", NULL), ITS_HOST);
    assert_string_equal(host_of("pipe.db", NULL), ITS_HOST);
}

static void frames_wait_until_they_are_wanted(void **state)
{
    (void)state;
    struct error err;
    struct profile *profile = NULL;
    struct profile *renamed = NULL;
    const struct launch_contexts *contexts = NULL;
    const struct host_sources *host = NULL;
    assert_ok(
        profile_load(write_trace("here/t.json", TRACE_WITH_FRAMES, ""), &(struct load_options){0}, &profile, &err) &&
        profile_combine(&(struct part){profile, NO_VALUE, false}, 1, 1, "renamed", NULL, &renamed, &err));
    assert_int_equal(rename("here", "moved"), 0);
    assert_ok(profile_launch_contexts(profile, NULL, &contexts, &err));
    assert_int_equal(contexts->threads[contexts->of_dispatch->thread].id.thread, 1);
    assert_false(profile_host(profile, NULL, &host, &err));
    assert_contains(err.message, "t.json: reading its Python frames: it has changed");
    assert_int_equal(rename("moved", "here"), 0);
    assert_string_equal(describe(renamed), ITS_HOST);
    profile_free(renamed);
    profile_free(profile);
}

static void the_cache_knows_where_the_frames_are(void **state)
{
    (void)state;
    const char *path = write_trace("t.json", TRACE_WITH_FRAMES, "");
    const struct run_request request = {.paths = &path, .path_count = 1};
    struct error err;
    setenv("GPUSCOPE_CACHE_AFTER_MS", "0", 1);
    for (int open = 0; open < 2; open++) {
        struct cached_profile cached = {0};
        struct profile *profile = NULL;
        assert_ok(run_load(&request, 0, NULL, &cached, &profile, &err));
        assert_int_equal(profile->row_supply != NULL, open);
        if (open > 0)
            assert_string_equal(describe(profile), ITS_HOST);
        profile_cache_save(&cached);
        profile_cache_close(&cached, true);
        profile_free(profile);
    }
    unsetenv("GPUSCOPE_CACHE_AFTER_MS");
}

static void each_rank_and_trace_gets_its_own_frames(void **state)
{
    (void)state;
    write_trace("merged.json",
                EVENT("python_function", "second", "[TP01] 5", 1, 0, 1, "")
                    EVENT("python_function", "first", "[TP00] 5", 1, 0, 1, "")
                        EVENT("kernel", "a", "[TP00] 0", 7, 1, 1, "") EVENT("kernel", "a", "[TP01] 0", 7, 1, 1, ""),
                "");
    assert_string_equal(host_of("merged.json", NULL), "frame first 0-1000 on 1; frame second 0-1000 on 1; ");
    write_file("two.json", formatted("%s%s", read_whole_file("merged.json"),
                                     read_whole_file(write_trace("t.json", TRACE_WITH_FRAMES, ""))));
    assert_string_equal(host_of("two.json", "2"), ITS_HOST);
}

static void jax_frames_start_with_a_dollar(void **state)
{
    (void)state;
    write_trace("jax.json",
                "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"/device:GPU:0\"}},"
                "{\"ph\":\"M\",\"pid\":1,\"tid\":2,\"name\":\"thread_name\",\"args\":{\"name\":\"Stream #2\"}},"
                "{\"ph\":\"X\",\"pid\":1,\"tid\":2,\"ts\":5,\"dur\":1,\"name\":\"fusion\"},"
                "{\"ph\":\"X\",\"pid\":9,\"tid\":3,\"ts\":1,\"dur\":2,\"name\":\"$api.py:12 jit\"},",
                "");
    assert_string_equal(host_of("jax.json", NULL), "frame api.py:12 jit 1000-3000 on 3; ");
}

static void an_export_keeps_what_launches_nothing(void **state)
{
    (void)state;
    write_database("t.sqlite", EXPORT_WITH_A_RANGE
                   "INSERT INTO StringIds VALUES (3, 'cudaDeviceSynchronize_v3020');"
                   "UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET nameId = 2;"
                   "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (1, 2, 16777217, NULL, 3), (70, 71, 16777217, 4, 3);"
                   "ALTER TABLE NVTX_EVENTS ADD endGlobalTid;"
                   "INSERT INTO NVTX_EVENTS VALUES (80, 90, 59, 'idle', 16777217, 0, NULL), (0, 99, 60, 'request', "
                   "16777217, 0, 16777218);");
    const char *host = host_of("t.sqlite", NULL);
    assert_contains(host, "60-65 #2; call cudaDeviceSynchronize 1-2 #-1; call cudaDeviceSynchronize 70-71 #4; range "
                          "forward 10-30; range idle 80-90; across threads request 0-99; ");
    assert_string_equal(host_of(imported("t.sqlite", "lib.db"), NULL), host);
    assert_string_equal(column_of(analyze_csv("lib.db", "--view", "ranges"), "range"), "[no range] forward");
}

static void an_older_library_says_what_it_lacks(void **state)
{
    (void)state;
    const char *host = host_of(FIXTURES "/library-v1.db", "training");
    assert_contains(host, "launch cudaLaunchKernel");
    const char *sentence = strstr(host, "This workload was stored without all its calls. Import it again: ");
    assert_non_null(sentence);
    assert_contains(sentence, "gpuscope database --import -w /");
    /* A copy in a new library is no more whole than the original. */
    struct error err;
    struct profile *profile = NULL;
    assert_ok(profile_load(FIXTURES "/library-v1.db", &(struct load_options){.workload = "training"}, &profile, &err) &&
              host_sources_read(profile_host_sources(profile), NULL, &err) &&
              workloads_import(&(struct import){"copy.db", "", "copy", "library-v1.db"}, profile, NULL, &err));
    profile_free(profile);
    assert_string_equal(host_of("copy.db", NULL), host);
}

static void overlapping_requests_are_siblings(void **state)
{
    (void)state;
    write_trace("t.json",
                ANNOTATION("serve", 0, 900) ANNOTATION("ann", 5, 200) ANNOTATION("bob", 100, 300)
                    OPERATOR("aten::mm", 1, 105, 10, "[]") LAUNCH(1, 10, 1) KERNEL("a", 7, 20, 1, 1) LAUNCH(1, 110, 2)
                        KERNEL("a", 7, 120, 2, 2) LAUNCH(1, 310, 3) KERNEL("a", 7, 320, 4, 3),
                "");
    assert_string_equal(analyze_csv("t.json", "--tree", "-t", "us", "--cols", "instances", "total", "depth"),
                        "range,instances,total_us,depth\nserve,1,7,0\nbob,1,6,1\nann,1,3,1\naten::mm,1,2,2\n");
    assert_string_equal(column_of(analyze_csv("t.json", "--view", "dispatches", "--range", "bob"), "id"), "1 2");
    assert_string_equal(column_of(analyze_csv("t.json", "--view", "dispatches", "--range-path", "serve > bob"), "id"),
                        "1 2");
}

enum { SEEDS = 500, THREADS = 8 };

static int64_t naive_launches(const struct host_events *events, uint32_t thread, int64_t from, int64_t to)
{
    int64_t count = 0;
    for (size_t i = 0; i < events->launch_count; i++)
        count += events->calls[i].thread == thread && events->calls[i].start >= from && events->calls[i].start <= to;
    return count;
}

/* Ranks each thread by the rules in docs/numbers.md. */
static uint32_t naive_waiter(const struct host_events *events, const bool *is_worker, uint32_t worker)
{
    uint32_t best = NO_THREAD;
    int64_t best_score = -1;
    for (uint32_t thread = 0; is_worker[worker] && thread < THREADS; thread++) {
        const struct host_thread *id = host_thread_at(events, thread);
        bool is_open = false;
        bool says_backward = false;
        bool leads = id->thread == id->process;
        for (const struct host_range *range = events->ranges; range < events->ranges + events->range_count; range++) {
            const char *label = interner_key(&events->texts, range->label);
            const bool holds = range->thread == thread && *label != 'a' &&
                               naive_launches(events, worker, range->start, range->end) > 0;
            is_open |= holds;
            says_backward |= holds && *label == 'b';
            leads |= range->thread == thread && *label == 's';
        }
        const int64_t score = says_backward * 10000 + (is_open && leads) * 1000 +
                              naive_launches(events, thread, 0, INT64_MAX) * 2 + is_open;
        if (!is_worker[thread] && id->process == host_thread_at(events, worker)->process && score > best_score) {
            best = is_open ? thread : NO_THREAD;
            best_score = score;
        }
    }
    return best;
}

static void waiters_agree_with_the_oracle(void **state)
{
    (void)state;
    static const char *const labels[] = {"aten::mm", "backward", "step 1", "load", "log", "loss"};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct random random = {seed};
        struct host_events events = {0};
        bool is_worker[THREADS];
        for (int64_t thread = 0; thread < THREADS; thread++) {
            host_thread(&events, thread % 2 * 5, thread);
            is_worker[thread] = random_between(&random, 0, 2) == 0;
            host_name_thread(&events, thread % 2 * 5, thread, is_worker[thread] ? "pt_autograd_0" : "python");
        }
        for (uint64_t i = 0; i < 20; i++) {
            const int64_t start = random_between(&random, 0, 40);
            const int64_t call = random_between(&random, 0, 40);
            const char *label = labels[random_between(&random, 0, (int64_t)COUNT_OF(labels) - 1)];
            host_add_range(&events,
                           (struct host_range){start, start + random_between(&random, 0, 15),
                                               (uint32_t)random_between(&random, 0, THREADS - 1),
                                               host_text(&events, label, strlen(label)), NO_TEXT, RANGE_MARKED});
            host_add_call(&events, (struct host_call){call, call, i, (uint32_t)random_between(&random, 0, THREADS - 1),
                                                      host_text(&events, "launch", 6)});
            host_add_link(&events, (struct host_link){.key = i});
        }
        host_events_match(&events);
        for (uint32_t thread = 0; thread < THREADS; thread++)
            is_worker[thread] &= naive_launches(&events, thread, 0, INT64_MAX) > 0;
        uint32_t *waiters = autograd_find_waiters(&events);
        for (uint32_t thread = 0; thread < THREADS; thread++)
            expect(waiters[thread] == naive_waiter(&events, is_worker, thread), "seed %llu, thread %u",
                   (unsigned long long)seed, thread);
        free(waiters);
        host_events_free(&events);
    }
}

/* Each launch time encodes the rank, GPU and start of the dispatch that it made. */
static void dispatches_that_tie_find_their_own_launches(void **state)
{
    (void)state;
    enum { RANKS = 5, GPUS = 2, STARTS = 40 };
    for (uint64_t seed = 1; seed <= SEEDS / 10; seed++) {
        struct error err;
        struct random random = {seed};
        struct builder *builder = NULL;
        struct profile *profile = NULL;
        const struct launch_contexts *contexts = NULL;
        uint32_t groups = 0;
        assert_ok(builder_new(&builder, &err));
        for (int64_t rank = RANKS; rank-- > 0;) {
            struct host_events events = {0};
            const bool is_idle = rank > 0 && random_between(&random, 0, 3) == 0;
            builder_set_rank(builder, rank);
            for (int64_t i = 0; i < (int64_t)GPUS * STARTS; i++) {
                const int64_t gpu = i % GPUS;
                const int64_t start = i / GPUS;
                const int64_t launched = (rank * GPUS + gpu) * STARTS + start;
                host_add_call(&events, (struct host_call){launched, launched, (uint64_t)i, host_thread(&events, 1, 1),
                                                          host_text(&events, "launch", 6)});
                host_add_link(&events, (struct host_link){start, 1, 7, gpu, (uint64_t)i, 0, NO_CALL});
                assert_ok(is_idle || random_between(&random, 0, 4) == 0 ||
                          (builder_add_group(builder,
                                             &(struct group_description){.kernel = "a", .gpu_number = gpu, .stream = 7},
                                             &err) &&
                           builder_add_dispatch(builder, (struct dispatch){start, 1, groups++, 0}, &err)));
            }
            assert_true(host_sources_take(builder_host_sources(builder), &events, rank));
        }
        assert_ok(builder_finish(builder, "ties", NULL, &profile, &err) &&
                  profile_launch_contexts(profile, NULL, &contexts, &err));
        for (uint32_t row = 0; row < profile->dispatch_count; row++) {
            const struct gpu *gpu = &profile->gpus[profile_group_of(profile, row)->gpu];
            assert_int_equal(contexts->of_dispatch[row].launched / STARTS / GPUS, gpu->rank);
            assert_int_equal(contexts->of_dispatch[row].launched % STARTS, dispatch_start(profile, row));
        }
        builder_free(builder);
        profile_free(profile);
    }
}

static void keys_in_any_number_of_runs_are_sorted_stably(void **state)
{
    (void)state;
    enum { MOST = 1500 };
    struct random random = {19};
    for (int round = 0; round < 300; round++) {
        uint64_t given[MOST];
        uint64_t keys[MOST];
        uint32_t items[MOST];
        const size_t count = (size_t)random_between(&random, 0, MOST);
        const uint32_t run = (uint32_t)random_between(&random, 1, round % 2 ? MOST / 2 : 120);
        const int64_t jitter = random_between(&random, 0, 25);
        for (uint32_t i = 0; i < count; i++) {
            keys[i] = given[i] = i % run / 2 + (uint64_t)random_between(&random, 0, jitter);
            items[i] = i;
        }
        assert_true(near_sort(keys, items, count, NULL));
        for (size_t i = 0; i < count; i++)
            assert_true(keys[i] == given[items[i]] &&
                        (i == 0 || keys[i - 1] < keys[i] || (keys[i - 1] == keys[i] && items[i - 1] < items[i])));
    }
}

/* A call is known by its end, which is its place as it was given. */
static int64_t naive_call_of(const struct host_events *events, const struct host_call *calls, size_t count,
                             uint64_t key)
{
    const struct host_call *best = NULL;
    for (const struct host_call *call = calls; call < calls + count; call++) {
        if (call->key != key)
            continue;
        if (best && host_thread_at(events, best->thread)->process != host_thread_at(events, call->thread)->process)
            return NO_VALUE;
        best = !best || call->start < best->start ? call : best;
    }
    return best ? best->end : NO_VALUE;
}

static void links_find_their_calls_as_by_a_plain_search(void **state)
{
    (void)state;
    enum { COUNT = 120 };
    struct random random = {19};
    for (int round = 0; round < 100; round++) {
        struct host_events events = {0};
        struct host_call calls[COUNT];
        for (int i = 0; i < COUNT; i++) {
            const int64_t thread = random_between(&random, 0, 3);
            calls[i] =
                (struct host_call){random_between(&random, -20, 0), i, call_key(i % 2, random_between(&random, 1, 60)),
                                   host_thread(&events, thread / 3, thread), host_text(&events, "cuLaunchKernel", 14)};
            host_add_call(&events, calls[i]);
            host_add_link(&events, (struct host_link){
                                       .key = call_key(random_between(&random, 0, 2), random_between(&random, 0, 61))});
        }
        host_events_match(&events);
        size_t turns[COUNT] = {0};
        for (size_t i = COUNT; i-- > 0;) {
            const uint32_t call = events.links[i].call;
            assert_int_equal(call == NO_CALL ? NO_VALUE : events.calls[call].end,
                             naive_call_of(&events, calls, COUNT, events.links[i].key));
            if (call != NO_CALL)
                turns[call] = i + 1;
        }
        for (size_t i = 0; i < COUNT; i++) {
            assert_int_equal(turns[i] > 0, i < events.launch_count);
            if (i == 0 || i >= events.launch_count)
                continue;
            const struct host_call *call = &events.calls[i];
            assert_true(call[-1].thread != call->thread ? call[-1].thread < call->thread
                        : call[-1].start != call->start ? call[-1].start < call->start
                                                        : turns[i - 1] < turns[i]);
        }
        host_events_free(&events);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_trace_keeps_all_of_its_host),
        SANDBOXED(frames_wait_until_they_are_wanted),
        SANDBOXED(the_cache_knows_where_the_frames_are),
        SANDBOXED(each_rank_and_trace_gets_its_own_frames),
        SANDBOXED(jax_frames_start_with_a_dollar),
        SANDBOXED(an_export_keeps_what_launches_nothing),
        SANDBOXED(an_older_library_says_what_it_lacks),
        SANDBOXED(overlapping_requests_are_siblings),
        SANDBOXED(waiters_agree_with_the_oracle),
        SANDBOXED(dispatches_that_tie_find_their_own_launches),
        SANDBOXED(keys_in_any_number_of_runs_are_sorted_stably),
        SANDBOXED(links_find_their_calls_as_by_a_plain_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
