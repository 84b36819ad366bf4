/* Figures of NVIDIA's tools that mislead when taken as they come. */
#include <string.h>

#include "runs/load.h"
#include "support/amd_fixtures.h"
#include "support/exploring.h"
#include "support/ncu_fixture.h"

static const char old_library[] = FIXTURES "/library-v1-uncorrected.db";

/* One launch of 32 threads a block on compute capability 7.5, as ncu's raw page has it. */
static const char *write_launch(const char *path, const char *names, const char *values)
{
    return write_file(path, formatted("ID,Kernel Name,Block Size,Grid Size,CC,gpu__time_duration.sum,%s\n"
                                      "0,k,\"(32, 1, 1)\",\"(640, 1, 1)\",7.5,1000,%s\n",
                                      names, values));
}

#define LIMIT_NAMES                                                                                          \
    "launch__registers_per_thread,launch__shared_mem_per_block_static,launch__shared_mem_per_block_dynamic," \
    "launch__occupancy_limit_shared_mem,sm__throughput.avg.pct_of_peak_sustained_elapsed,"                   \
    "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"

static const char *limiter_of(const char *values)
{
    return cell_by(analyze_csv("-q", write_launch("k.csv", LIMIT_NAMES, values), "-b", "occupancy"), "metric",
                   "Limiter", "note");
}

static void unused_shared_memory_is_no_limiter(void **state)
{
    (void)state;
    assert_string_equal(limiter_of("16,0,0,16,1,1"), "blocks per SM");
    assert_string_equal(limiter_of("16,0,4096,16,1,1"), "blocks per SM, shared memory");
    assert_string_equal(limiter_of("16,0,0,8,1,1"), "shared memory"); /* nothing else explains it */
    assert_contains(analyze_csv("-q", old_library, "--workload", "advice", "-b", "occupancy"),
                    ",Limiter,,,,,,,1,blocks per SM,");
}

static void a_comparison_has_each_verdict_and_limiter(void **state)
{
    (void)state;
    write_launch("a.csv", LIMIT_NAMES, "16,0,0,16,10,90");
    write_launch("b.csv", LIMIT_NAMES, "255,0,0,16,90,10");
    const char *csv = analyze_csv("-q", "a.csv", "b.csv", "-b", "compute", "occupancy");
    assert_string_equal(cell_by(csv, "metric", "Verdict", "note"), "memory-bound");
    assert_string_equal(cell_by(csv, "metric", "Verdict", "note_2"), "compute-bound");
    assert_string_equal(cell_by(csv, "metric", "Limiter", "note_2"), "registers");
    assert_memory_equal(column_of(csv, "metric"), "Verdict Limiter ", strlen("Verdict Limiter "));
    for (const char *const *format = WORDS("txt", "html"); *format; format++) {
        const char *page =
            gpuscope("analyze", "a.csv", "b.csv", "-b", "compute", "occupancy", "--output-format", *format).out;
        for (const char *const *words = WORDS("memory-bound", "compute-bound", "blocks per SM", "registers"); *words;
             words++)
            assert_contains(page, *words);
    }
    explore(80, 24, "a.csv", "b.csv");
    press("5");
    see("Metrics");
    see("memory-bound");
    see("compute-bound");
    press("1" ENTER "v");
    see("Elapsed 1");
    press(END);
    see("Verdict 2");
    see("Limiter 1");
}

static void totals_that_mean_nothing_are_hidden(void **state)
{
    (void)state;
    write_launch(
        "k.csv",
        "launch__occupancy_per_block_size,derived__pct_occupancy_per_register_count,derived__avg_thread_executed,"
        "derived__avg_thread_executed_true,pmsampling:dram__bytes.sum.per_second,SM.TriageA.sm__cycles_active.avg,"
        "nvlink__bandwidth,launch__function_pcs,memory_type,memory_l1_wavefronts_shared,inst_executed",
        "3248,10130,6048,29,4190000000000,5,25000000000000,1,0,7,9");
    assert_string_equal(column_of(analyze_csv("k.csv", "--view", "counters"), "counter"),
                        "derived__avg_thread_executed_true device__attribute_compute_capability_major "
                        "device__attribute_compute_capability_minor gpu__time_duration.sum inst_executed "
                        "launch__block_size launch__grid_size memory_l1_wavefronts_shared");
}

static void blackwell_spells_dram_otherwise(void **state)
{
    (void)state;
    const char *csv = analyze_csv(
        "-q", write_launch("k.csv", "dram__bytes_op_read.sum,dram__sectors_op_write.sum", "6400,10"), "-b", "memory");
    assert_string_equal(metric_value(csv, "DRAM Read"), "6400");
    assert_string_equal(metric_value(csv, "DRAM Written"), "320");
}

/* For each piece of advice, the time that it could save and its text. */
static const char *advice_in(const char *path, const char *workload)
{
    struct error err;
    struct profile *profile = NULL;
    struct text all = {0};
    assert_ok(profile_load(path, &(struct load_options){.workload = workload}, &profile, &err));
    const struct counters *counters = &profile->counters;
    for (const struct advice *advice = counters->advice; advice < counters->advice + counters->advice_count; advice++)
        text_printf(&all, "%g %s\n", advice->speedup_pct, counters_text(counters, advice->text));
    profile_free(profile);
    return kept(text_take(&all));
}

static void put_advice(struct text *result, const char *words, uint64_t type, double pct)
{
    struct text inner = {0};
    struct text outer = {0};
    put_string(&inner, 1, words);
    put_message(&outer, 1, &inner);
    put_integer(&inner, 1, type);
    put_double(&inner, 2, pct);
    put_message(&outer, 10, &inner);
    put_message(&inner, 1, &outer);
    put_message(&outer, 3, &inner);
    put_message(result, 19, &outer);
}

static void a_local_speedup_is_no_time_saved(void **state)
{
    (void)state;
    const char *expected = "nan Idle pipes. Local speedup: 90%, which is of one unit's efficiency and not time saved.\n"
                           "20 Uncoalesced.\n";
    struct text file = {0};
    struct text result = {0};
    begin_report(&file);
    begin_result(&result, "k", 1, 32);
    put_advice(&result, "Idle pipes.", 1, 90);
    put_advice(&result, "Uncoalesced.", 2, 20);
    put_block(&file, 1, NULL, &result);
    assert_string_equal(advice_in(write_bytes("k.ncu-rep", file.data, file.length), NULL), expected);
    text_free(&file);
    write_file("k.csv", "ID,Kernel Name,Metric Name,Metric Unit,Metric Value,Rule Name,Rule Description,"
                        "Estimated Speedup Type,Estimated Speedup\n"
                        "0,k,,,,Pipes,Idle pipes.,local,90\n0,k,,,,Access,Uncoalesced.,global,20\n");
    assert_string_equal(advice_in("k.csv", NULL), expected);
    assert_int_equal(gpuscope("database", "--import", "-w", "k.csv", "--db", "l.db").status, 0);
    assert_string_equal(advice_in("l.db", NULL), expected);
    assert_contains(advice_in(old_library, "advice"),
                    "nan Idle pipes. Estimated speedup: 90%, not known to be time saved");
}

static void waves_are_of_the_sms_that_a_launch_has(void **state)
{
    (void)state;
    /* An SM holds two of these blocks. Process 10 has all 100 SMs and a green context of 10; process 11 has 50. */
    write_database(
        "run.sqlite",
        "CREATE TABLE StringIds (id, value); INSERT INTO StringIds VALUES (1, 'k');"
        "CREATE TABLE TARGET_INFO_GPU (id, name, smCount, computeMajor, computeMinor);"
        "INSERT INTO TARGET_INFO_GPU VALUES (0, 'Paper', 100, 9, 0);"
        "CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid, numMultiprocessors);"
        "INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (0, 0, 10, 100), (0, 0, 11, 50), (0, 0, 12, NULL);"
        "CREATE TABLE TARGET_INFO_CUDA_CONTEXT_INFO (processId, contextId, isGreenContext, numMultiprocessors);"
        "INSERT INTO TARGET_INFO_CUDA_CONTEXT_INFO VALUES (10, 1, 0, 0), (10, 2, 1, 10), (11, 1, 0, 0);"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, globalPid, greenContextId, deviceId DEFAULT 0, "
        "streamId DEFAULT 7, demangledName DEFAULT 1, gridX DEFAULT 200, gridY DEFAULT 1, gridZ DEFAULT 1, "
        "blockX DEFAULT 1024, blockY DEFAULT 1, blockZ DEFAULT 1, registersPerThread DEFAULT 16, "
        "staticSharedMemory DEFAULT 0, dynamicSharedMemory DEFAULT 0);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, globalPid, greenContextId) VALUES "
        "(10, 20, 10 << 24, 0), (30, 40, 10 << 24, 2), (50, 60, 11 << 24, 0), (70, 80, 12 << 24, NULL);");
    assert_int_equal(gpuscope("database", "--import", "-w", "run.sqlite", "--db", "l.db").status, 0);
    static const char *const waves[] = {"1", "10", "2", "1"};
    for (size_t i = 0; i < COUNT_OF(waves); i++) {
        const char *id = formatted("%zu", i);
        assert_string_equal(metric_value(analyze_csv("-q", "run.sqlite", "-b", "compute", "-d", id), "Waves Per SM"),
                            waves[i]);
        /* Shorter names build the profile anew from its shapes. */
        assert_string_equal(
            metric_value(analyze_csv("-q", "l.db", "-b", "compute", "-d", id, "--kernel-verbose", "1"), "Waves Per SM"),
            waves[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(unused_shared_memory_is_no_limiter),  EXPLORING(a_comparison_has_each_verdict_and_limiter),
        SANDBOXED(totals_that_mean_nothing_are_hidden), SANDBOXED(blackwell_spells_dram_otherwise),
        SANDBOXED(a_local_speedup_is_no_time_saved),    SANDBOXED(waves_are_of_the_sms_that_a_launch_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
