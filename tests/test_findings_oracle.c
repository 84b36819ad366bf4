/* Holds the stakes of random traces to a count of every microsecond. */
#include <string.h>

#include "base/list.h"
#include "base/random.h"
#include "findings/findings.h"
#include "query/categories.h"
#include "runs/load.h"
#include "support/simulated_program.h"
#include "support/torch_fixtures.h"

enum { SEEDS = 150, LONGEST_US = 40000, COMMUNICATION = 2, COPY = 4 };

#define IDLE_IDS "host_bound blocking_sync data_loading code_loading allocation kernel_gaps held_up warm_up jitter"

/* By microsecond: a bit for each kind of work that runs. */
static uint8_t running[LONGEST_US];

static void launch_at_random(struct program *program, struct random *random, int64_t *stream_ends)
{
    static const char *const names[] = {FAST_GEMM, "ncclKernel_AllReduce", "Memcpy HtoD (Pinned -> Device)"};
    const int stream = (int)random_between(random, 0, 3);
    const int kind = (int)random_between(random, 0, 2);
    const int64_t start = MAX(program->host + random_between(random, 1, 30), stream_ends[stream]);
    const int64_t duration = random_between(random, 1, 120);
    trace_kernel(&program->tracing, trace_call(&program->tracing, 0, "cudaLaunchKernel", program->host, 2), stream,
                 names[kind], start, duration);
    for (int64_t time = start; time < start + duration; time++)
        running[time] |= (uint8_t)(1 << kind);
    stream_ends[stream] = start + duration;
    program->gpu = MAX(program->gpu, start + duration);
    program->host += 2;
}

static void write_random_program(uint64_t seed)
{
    static const char *const calls[] = {"cudaMalloc", "cuModuleLoad", "cudaEventRecord"};
    struct random random = {seed};
    struct program program = {0};
    int64_t stream_ends[4] = {0};
    memset(running, 0, sizeof running);
    for (int i = 0; i < 120; i++) {
        const int64_t choice = i == 0 ? 9 : random_between(&random, 0, 11);
        if (choice < 3)
            program_call(&program, calls[choice], random_between(&random, 1, 90));
        else if (choice < 5)
            program_work(&program, choice == 3 ? "DataLoader" : NULL, random_between(&random, 1, 150));
        else if (choice == 5)
            program_wait(&program, "cudaDeviceSynchronize");
        else
            launch_at_random(&program, &random, stream_ends);
    }
    program_write(&program, "run.json", "");
}

static int64_t stake_of(const struct findings *findings, const char *ids)
{
    int64_t stake = 0;
    for (const struct finding *finding = findings->list; finding < findings->list + findings->count; finding++)
        stake +=
            list_has(ids, " ", finding->texts[FINDING_ID], strlen(finding->texts[FINDING_ID])) ? finding->stake : 0;
    return stake;
}

static int64_t time_of(uint8_t only)
{
    int64_t time = 0;
    for (size_t i = 0; i < LONGEST_US; i++)
        time += running[i] == only ? 1000 : 0;
    return time;
}

static void no_instant_is_claimed_twice_or_lost(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct error err;
        struct profile *profile = NULL;
        struct rules *rules = NULL;
        struct categories *categories = NULL;
        struct selection *selection = NULL;
        struct findings findings = {0};
        write_random_program(seed);
        assert_ok(profile_load("run.json", &(struct load_options){0}, &profile, &err) &&
                  rules_load(DEFAULT_RULES, &rules, &err) && categories_new(profile, rules, NULL, &categories, &err) &&
                  selection_compute(profile, categories, &(struct filter){0}, OVERLAP_GPU, NULL, &selection, &err) &&
                  findings_compute(&(struct findings_request){selection, .keeps_small = true}, &findings, &err));
        const int64_t busy = LONGEST_US * INT64_C(1000) - time_of(0);
        assert_int_equal(stake_of(&findings, IDLE_IDS) + findings.unclaimed, findings.whole - busy);
        assert_int_equal(stake_of(&findings, "exposed_comm"), time_of(COMMUNICATION));
        assert_int_equal(stake_of(&findings, "exposed_copy"), time_of(COPY) + time_of(COPY | COMMUNICATION));
        for (size_t i = 1; i < findings.count; i++)
            assert_true(findings.list[i - 1].stake >= findings.list[i].stake);
        findings_free(&findings);
        selection_free(selection);
        categories_free(categories);
        profile_free(profile);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {SANDBOXED(no_instant_is_claimed_twice_or_lost)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
