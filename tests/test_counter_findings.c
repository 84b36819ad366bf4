/* The findings of counters: gpuscope's own tests, Nsight Compute's advice, and the files that define both. */
#include <stdlib.h>
#include <string.h>

#include "findings/finding_rules.h"
#include "support/amd_fixtures.h"
#include "support/testing.h"

#define findings_of(...) gpuscope("analyze", "--view", "findings", "--output-format", "csv", __VA_ARGS__).out
#define MINE ".config/gpuscope/rules/findings/mine.ini"

/* "id stake_ns" for each. */
static const char *stakes(const char *csv)
{
    const struct sheet sheet = sheet_parse(csv);
    const char *list = "";
    for (size_t row = 0; row < sheet.row_count; row++)
        list = formatted("%s%s%s %s", list, row > 0 ? ", " : "", sheet_text(sheet, row, "id"),
                         sheet_text(sheet, row, "stake_ns"));
    return list;
}

/* One launch of 1 ms, with compute at 40% and memory at 40%. */
static const char *nvidia(const char *names, const char *values)
{
    return stakes(findings_of(write_file(
        "raw.csv",
        formatted("\"ID\",\"Kernel Name\",\"Block Size\",\"Grid Size\",\"Device\",\"CC\",gpu__time_duration.sum,"
                  "sm__throughput.avg.pct_of_peak_sustained_elapsed,"
                  "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed,%s\n"
                  "\"0\",\"stencil\",\"(256, 1, 1)\",\"(50, 1, 1)\",0,8.0,1000000,40,40,%s\n",
                  names, values))));
}

static void each_test_of_nvidias_counters_has_a_near_miss(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        {"derived__memory_l1_wavefronts_shared_excessive,memory_l1_wavefronts_shared,memory_l1_wavefronts_shared_ideal",
         "75,100,25", "10,100,90", "bank_conflicts 300000"},
        {"memory_l2_theoretical_sectors_global,memory_l2_theoretical_sectors_global_ideal", "400,100", "110,100",
         "uncoalesced 300000"},
        {"memory_l2_theoretical_sectors_global,memory_l2_theoretical_sectors_local", "100,100", "100,10",
         "spills 200000"},
        {"smsp__thread_inst_executed_per_inst_executed.ratio", "8", "28", "divergence 300000"},
        {"launch__sm_count", "200", "64", "small_grid 746250"},
        {"sm__maximum_warps_per_active_cycle_pct,launch__waves_per_multiprocessor,launch__registers_per_thread,"
         "launch__shared_mem_per_block_static,launch__shared_mem_per_block_dynamic",
         "12.5,4,255,0,0", "100,4,32,0,0", "low_occupancy 500000"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(nvidia(cases[i][0], cases[i][1]), cases[i][3]);
        assert_string_equal(nvidia(cases[i][0], cases[i][2]), "");
    }
}

/* One dispatch of 1 ms and 1,000 cycles on 100 CUs. `launch` is its grid, LDS, scratch and VGPRs. */
static const char *amd(const char *launch, const char *names, const char *values)
{
    write_file("workload/sysinfo.csv", PAPER_SYSINFO);
    write_file(
        "workload/pmc_perf.csv",
        formatted("Dispatch_ID,Kernel_Name,GPU_ID,Workgroup_Size,Grid_Size,LDS_Per_Workgroup,Scratch_Per_Workitem,"
                  "Arch_VGPR,Accum_VGPR,SGPR,GRBM_GUI_ACTIVE,SQ_WAVES,Start_Timestamp,End_Timestamp,%s\n"
                  "0,stencil,2,256,%s,0,32,2000,16,1000,1001000,%s\n",
                  names, launch, values));
    return stakes(findings_of("workload"));
}

static void each_test_of_amds_counters_has_a_near_miss(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        {"SQ_LDS_BANK_CONFLICT,SQ_LDS_IDX_ACTIVE", "30000,40000", "4000,40000", "bank_conflicts 300000"},
        {"TCP_TOTAL_CACHE_ACCESSES_sum,TA_TOTAL_WAVEFRONTS_sum", "64000,1000", "16000,1000", "uncoalesced 480000"},
        {"SQ_THREAD_CYCLES_VALU,SQ_ACTIVE_INST_VALU", "800000,50000", "3000000,50000", "divergence 375000"},
    };
    const char *plain = "256000,0,0,32";
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(amd(plain, cases[i][0], cases[i][1]), cases[i][3]);
        assert_string_equal(amd(plain, cases[i][0], cases[i][2]), "");
    }
    const char *units = "SQ_ACTIVE_INST_VALU,TCC_REQ_sum";
    assert_string_equal(amd("256000,65536,0,32", units, "10000,0"), "low_occupancy 500000");
    assert_string_equal(amd("256000,65536,0,32", units, "90000,0"), "");
    assert_string_equal(amd("6400,0,0,32", "A", "1"), "small_grid 746250");
    assert_string_equal(amd("256000,0,512,32", "A", "1"), "spills ");
    assert_string_equal(amd("256000,0,8,32", "A", "1"), "");
    assert_contains(gpuscope("analyze", "workload").out, "Too few counters");
    /* More conflicts than cycles are faulty counters. */
    assert_string_equal(amd(plain, cases[0][0], "300000,400000"), "");
}

#define RULE(name, text, estimate) \
    "\"0\",\"stencil\",\"(256, 1, 1)\",\"(50, 1, 1)\",8.0,S,,,," name ",OPT,\"" text "\"," estimate "\n"

static const char *advised(const char *rules)
{
    return findings_of(write_file(
        "details.csv",
        formatted(
            "\"ID\",\"Kernel Name\",\"Block Size\",\"Grid Size\",\"CC\",\"Section Name\",\"Metric "
            "Name\",\"Metric Unit\","
            "\"Metric Value\",\"Rule Name\",\"Rule Type\",\"Rule Description\",\"Estimated Speedup "
            "Type\",\"Estimated Speedup\"\n"
            "\"0\",\"stencil\",\"(256, 1, 1)\",\"(50, 1, 1)\",8.0,GPU Speed Of Light Throughput,Duration,ms,1,,,,,\n%s",
            rules)));
}

static void one_cause_is_one_finding_with_its_largest_global_estimate(void **state)
{
    (void)state;
    const char *csv = advised(RULE("UncoalescedSharedAccess", "It has 30 excessive wavefronts. Look.", "global,30")
                                  RULE("SharedMemoryConflicts", "Bad. It has a 4-way conflict.", "global,45")
                                      RULE("UncoalescedGlobalAccess", "Sectors.", "global,20")
                                          RULE("MemoryCacheAccessPattern", "Pattern.", "global,10")
                                              RULE("IssueSlotUtilization", "Seldom.", "local,90")
                                                  RULE("SOLBottleneck", "Memory is busier.", ",")
                                                      RULE("FutureRule", "Do something new.", "global,5")
                                                          RULE("WorkloadImbalance", "Hardly.", "global,1"));
    assert_string_equal(stakes(csv), "bank_conflicts 450000, uncoalesced 200000, ncu_advice 50000, low_issue_rate ");
    assert_string_equal(column_of(csv, "stake_pct"), "45 20 5 ");
    assert_contains(cell_by(csv, "id", "bank_conflicts", "evidence"),
                    "It has a 4-way conflict. Nsight Compute estimates");
    assert_string_equal(cell_by(csv, "id", "bank_conflicts", "command"),
                        "gpuscope analyze details.csv --view metrics -b memory -k 0");
    assert_string_equal(cell_by(csv, "id", "ncu_advice", "advice"), "Do something new.");
    assert_string_equal(stakes(advised(RULE("UncoalescedGlobalAccess", "Sectors.", "local,80"))), "uncoalesced ");
}

static void a_user_changes_keys_and_adds_tests(void **state)
{
    (void)state;
    write_file(MINE, "[divergence]\nadvice = Ask the team.\n"
                     "[cold_cache]\ntitle = L2 misses\nwhen = lts__t_sector_hit_rate.pct < 30\nsaves = 0.25\n"
                     "evidence = It hits {lts__t_sector_hit_rate.pct}% of the time.\n");
    assert_string_equal(nvidia("lts__t_sector_hit_rate.pct,smsp__thread_inst_executed_per_inst_executed.ratio", "12,8"),
                        "divergence 300000, cold_cache 250000");
    assert_contains(findings_of("raw.csv"), "Ask the team.");
    assert_contains(findings_of("raw.csv"), "It hits 12% of the time.");

    static const char *const faults[][2] = {
        {"[host_bound]\ntitle =\n", "mine.ini:2: the title is empty"},
        {"[all]\nwhen = 1\n", "mine.ini:2: [all] is no finding"},
        {"[pageable_copy start]\nleast_pct = 9\n", "it belongs in [pageable_copy]"},
        {"[host_bound]\nleast = 3\n", "mine.ini:2: [host_bound] has no key \"least\""},
        {"[host_bound]\nleast_pct = many\n", "mine.ini:2: least_pct takes a number"},
        {"[data_loading]\nmatch = (\n", "mine.ini:2: "},
        {"[mine]\ntitle = T\nwhen = SUM(A) > 1\n", "mine.ini:3: a test is of one launch"},
        {"[mine]\ntitle = T\nevidence = {1 +}\n", "mine.ini:3: "},
        {"[hostbound]\nleast_pct = 3\n", "[hostbound] is not built in"},
        {"least_pct = 3\n", "mine.ini:1: "},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        write_file(MINE, faults[i][0]);
        assert_refused(gpuscope("analyze", "raw.csv"), 1, faults[i][1]);
    }
}

/* They are not checked when they load. */
static void the_built_in_rules_pass_the_checks_of_a_users(void **state)
{
    (void)state;
    struct error err;
    struct finding_rules rules = {0};
    assert_ok(finding_rules_load(&rules, &err));
    for (uint32_t id = 0, count = rules.keys.count; id < count; id++) {
        const char *section = interner_key(&rules.keys, id);
        const char *key = strchr(section, '\0') + 1;
        char *content = string_printf("[%s]\n%s = %s\n", section, key, rules.values[id].text);
        char origin[] = "built-in";
        if (strcmp(key, "view") != 0)
            assert_ok(finding_rules_parse(&rules, &(struct resource){origin, content, false}, &err));
        free(content);
    }
    finding_rules_free(&rules);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(each_test_of_nvidias_counters_has_a_near_miss),
        SANDBOXED(each_test_of_amds_counters_has_a_near_miss),
        SANDBOXED(one_cause_is_one_finding_with_its_largest_global_estimate),
        SANDBOXED(a_user_changes_keys_and_adds_tests),
        SANDBOXED(the_built_in_rules_pass_the_checks_of_a_users),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
