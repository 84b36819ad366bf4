/* AMD's built-in metrics beyond the plain ratios: channels, rounding, the vendor's faults and gfx115x. */
#include <string.h>

#include "support/amd_fixtures.h"

#define value_by_id(csv, id) cell_by(csv, "id", id, "value")
#define HEADING "Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp,"

static void channels_have_rows_in_files_and_a_chart_in_text(void **state)
{
    (void)state;
    write_file("w/sysinfo.csv", "gpu_arch,total_l2_chan\ngfx90a,3\n");
    write_file("w/pmc_perf.csv",
               HEADING "TCC_HIT[0],TCC_HIT[1],TCC_HIT[2],TCC_MISS[0],TCC_MISS[1],TCC_MISS[2],TCC_READ[0],TCC_READ[2]\n"
                       "0,k,1,11,8,2,0,0,6,4,80,10\n1,k,21,31,8,2,0,0,6,24,40,20\n");
    const char *csv = analyze_csv("w", "-b", "18");
    assert_string_equal(value_by_id(csv, "18.1.0"), "33.333333333333336");
    assert_string_equal(value_by_id(csv, "18.2.1"), "25");
    assert_string_equal(metric_value(csv, "2: L2 Read"), "15");
    assert_string_equal(metric_value(csv, "1: L2 Read"), "");
    assert_lacks(analyze_csv("-q", "w", "-b", "memory"), "18.2.1");

    const char *text = gpuscope("analyze", "w", "-b", "18", "--ascii").out;
    assert_contains(text, "Hit Rate  821 ");
    assert_contains(text, "Read      8 2 ");
    assert_lacks(text, "18.2.1");
    assert_contains(gpuscope("analyze", "w", "-b", "18.2").out, "18.2.1");
    assert_string_equal(column_of(analyze_csv("w", "--view", "channels"), "min_channel"), "2 2");
}

static void the_chart_is_rounded_and_counts_an_idle_dispatch_as_0(void **state)
{
    (void)state;
    write_file("w/sysinfo.csv", PAPER_SYSINFO);
    write_file("w/pmc_perf.csv", HEADING
               "SQ_INSTS_SALU,TCC_EA0_ATOMIC_LEVEL_sum,TCC_EA0_ATOMIC_sum\n0,k,1,11,2,300,1\n1,k,21,31,3,7,0\n");
    const char *csv = analyze_csv("w", "-b", "3");
    assert_string_equal(value_by_id(csv, "3.1.2"), "2");
    assert_string_equal(value_by_id(csv, "3.1.52"), "300");
    assert_string_equal(value_by_id(analyze_csv("w", "-b", "3", "--average", "mean"), "3.1.52"), "150");
}

static void gfx950_counts_reads_by_their_size(void **state)
{
    (void)state;
    write_file("w/sysinfo.csv", "gpu_arch,num_xcd\ngfx950,8\n");
    write_file("w/pmc_perf.csv", HEADING
               "TCC_EA0_RDREQ_sum,TCC_BUBBLE_sum,TCC_EA0_RDREQ_32B_sum,TCC_EA0_RDREQ_64B_sum,"
               "TCC_EA0_RDREQ_128B_sum,TCP_TCP_LATENCY_sum,TCP_TA_TCP_STATE_READ_sum\n0,k,1,129,10,0,0,0,10,900,3\n");
    const char *csv = analyze_csv("w");
    assert_string_equal(value_by_id(csv, "2.1.24"), "10");
    assert_string_equal(value_by_id(csv, "16.3.17"), "300");
    assert_contains(gpuscope("analyze", "--list-metrics", "gfx941", "-b", "17.6.2").out, "Read (Uncached)");
}

static void gfx115x_has_formulas_of_its_own(void **state)
{
    (void)state;
    write_file(
        "w/sysinfo.csv",
        "gpu_arch,num_xcd,cu_per_gpu,wave_size,max_sclk,max_mclk,num_memory_channels\ngfx1151,1,32,32,2000,1000,8\n");
    write_file(
        "w/pmc_perf.csv", HEADING
        "Grid_Size,Workgroup_Size,Arch_VGPR,SGPR,LDS_Per_Workgroup,SQ_INSTS_VALU_sum,SQ_WAVE_CYCLES_sum,SQ_WAVES_sum,"
        "GL2C_EA_RDREQ_32B_sum,GL2C_EA_RDREQ_64B_sum,GL2C_EA_RDREQ_96B_sum,GL2C_EA_RDREQ_128B_sum,GL2C_MC_WRREQ_sum,"
        "GL2C_EA_WRREQ_64B_sum,"
        "TCP_REQ_sum,TCP_GL1_REQ_READ_sum\n0,k,1,1001,65536,256,120,128,0,1000,500,5,0,0,0,800,0,0,0,1600\n");
    const char *csv = analyze_csv("w");
    assert_string_equal(metric_value(csv, "VALU FLOPs"), "32");
    assert_string_equal(metric_value(csv, "Wave Life"), "100");
    assert_string_equal(cell_by(csv, "id", "2.1.5", "pct_of_peak"), "80");
    assert_string_equal(cell_by(csv, "metric", "Verdict", "note"), "memory-bound");
    assert_string_equal(metric_value(csv, "Theoretical Occupancy"), "75");
    assert_string_equal(value_by_id(csv, "2.1.11"), ""); /* GL0 passed reads on, so its 0 is no count */
    assert_lacks(csv, "MFMA");
}

static void a_trace_lacks_nothing_for_the_files_that_it_skips(void **state)
{
    (void)state;
    write_file("k_kernel_trace.csv",
               "Kind,Agent_Id,Queue_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp,LDS_Block_Size,VGPR_Count,"
               "SGPR_Count,"
               "Workgroup_Size_X,Workgroup_Size_Y,Workgroup_Size_Z,Grid_Size_X,Grid_Size_Y,Grid_Size_Z\n"
               "KERNEL_DISPATCH,1,1,1,k,10,20,0,8,16,64,1,1,640,1,1\n");
    const char *const *words = WORDS("k_kernel_trace.csv", "--specs-correction", "gpu_arch:gfx942");
    const char *blocks = "compute,memory,roofline,occupancy,instruction,scheduler";
    const char *quick = analyze_csv("-q", words[0], words[1], words[2], "-b", blocks);
    assert_contains(quick, "Theoretical Occupancy");
    assert_contains(gpuscope("analyze", words[0], words[1], words[2], "--list-available-metrics").out, "17.6.2");
    /* A user's file may use any symbol, so it brings in all the files. */
    write_file(".config/gpuscope/rules/metrics/mine.ini", "[symbol mine]\nvalue = $remote_reads + $sm_hz\n");
    assert_string_equal(analyze_csv("-q", words[0], words[1], words[2], "-b", blocks), quick);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(channels_have_rows_in_files_and_a_chart_in_text),
        SANDBOXED(the_chart_is_rounded_and_counts_an_idle_dispatch_as_0),
        SANDBOXED(gfx950_counts_reads_by_their_size),
        SANDBOXED(gfx115x_has_formulas_of_its_own),
        SANDBOXED(a_trace_lacks_nothing_for_the_files_that_it_skips),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
