/* Workload folders of each generation, and rocprof-compute's command line. */
#include <math.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/array.h"
#include "base/quantile.h"
#include "base/random.h"
#include "support/amd_fixtures.h"

#define W write_paper_workload("w")

static void metrics_keep_their_ids_and_combine_both_ways(void **state)
{
    (void)state;
    const char *csv = analyze_csv("-p", W);
    assert_contains(csv, "\n2.1.10,compute,System Speed-of-Light,VALU Utilization,16,0,50,100,16,%,4,");
    assert_contains(csv, "\n2.1.21,memory,System Speed-of-Light,L2 Cache Hit Rate,40,");
    assert_contains(csv, "\n2.1.16,occupancy,System Speed-of-Light,Wavefront Occupancy,640.2,1,800,3200,");
    assert_contains(csv, "\n2.1.0,compute,System Speed-of-Light,VALU FLOPs,,,,25600,,GFLOP/s,0,");
    csv = analyze_csv(W, "--average", "mean", "--decimal", "2");
    assert_string_equal(metric_value(csv, "VALU Utilization"), "15.00");
    assert_string_equal(metric_value(csv, "L2 Cache Hit Rate"), "45.83"); /* skips those without traffic */
    assert_string_equal(metric_value(csv, "Hit Rate"), "22.92");          /* counts them as 0 */
    assert_string_equal(column_of(analyze_csv(W, "-b", "17.1.0", "10.1.4", "7.2.1"), "id"), "7.2.1 10.1.4 17.1.0");
    assert_contains(analyze_csv(W, "-b", "10.1.4", "-n", "per_wave"), ",SALU,16.8,10,30,,,instr per wave,");
    assert_string_equal(metric_value(analyze_csv(W, "-b", "10", "-n", "per_cycle"), "SALU"), "0.168");
    assert_string_equal(metric_value(analyze_csv(W, "-b", "10", "-n", "per_second", "-d", "0"), "SALU"), "160000000");
}

static void occupancy_follows_from_the_launch(void **state)
{
    (void)state;
    assert_string_equal(column_of(analyze_csv(W, "--view", "dispatches"), "occupancy_pct"), "25 25 100 100");
    assert_contains(analyze_csv(W, "-b", "occupancy", "-d", "0"), ",Limiter,,,,,,,1,LDS,");
    assert_string_equal(
        column_of(analyze_csv(W, "--view", "dispatches", "--specs-correction", "gpu_arch:gfx950,vgpr_scale:1"),
                  "occupancy_pct"),
        "50 50 100 100");
    assert_string_equal(
        column_of(analyze_csv(W, "--view", "dispatches", "--specs-correction", "gpu_arch:gfx1151"), "occupancy_pct"),
        "50 50 100 100");
    assert_string_equal(
        column_of(analyze_csv(W, "--view", "dispatches", "--specs-correction", "gpu_arch:gfx1100"), "occupancy_pct"),
        "   ");
}

static void a_time_unit_leaves_counts_alone(void **state)
{
    (void)state;
    const char *csv = analyze_csv(W, "-t", "us", "-d", "1");
    assert_contains(csv, ",Kernel Time,3,3,3,,,us,");
    assert_contains(csv, ",SALU,640,640,640,,,instr per kernel,");
}

static void filters_reach_every_kernel_and_dispatch_and_agree(void **state)
{
    (void)state;
    assert_string_equal(column_of(analyze_csv(W, "--view", "dispatches", "-d", "> 0"), "id"), "1 2 3");
    assert_string_equal(metric_value(analyze_csv(W, "-d", "3"), "SALU"), "30");
    struct text rows = {0};
    text_add(&rows, "Dispatch_ID,Kernel_Name,SQ_INSTS_SALU,Start_Timestamp,End_Timestamp\n");
    for (int i = 0; i < 15; i++)
        text_printf(&rows, "%d,k%d,%d,10,%d\n", 3 * i + 1, i, i, 100 - i);
    write_file("many/sysinfo.csv", PAPER_SYSINFO);
    write_file("many/pmc_perf.csv", kept(text_take(&rows)));
    assert_string_equal(metric_value(analyze_csv("many", "-k", "12"), "SALU"), "12");
    /* The ids have gaps, so a position would be another dispatch. */
    assert_string_equal(analyze_csv("many", "-k", "12", "14"), analyze_csv("many", "-d", "37", "43"));
    assert_string_equal(column_of(analyze_csv("many", "-d", "37", "--list-stats"), "kernel"), "k12");
    assert_int_equal(sheet_parse(analyze_csv("many", "--view", "kernels", "--max-stat-num", "4")).row_count, 4);
    assert_contains(gpuscope("analyze", "-p", "many").out, "and 5 more");
}

static void damage_costs_only_what_is_damaged(void **state)
{
    (void)state;
    const char *folder = W;
    write_file("w/SQ_LEVEL_WAVES.csv", PAPER_LEVELS);
    write_file("w/SQ_IFETCH_LEVEL.csv", "");
    struct result result = gpuscope("analyze", folder, "--output-format", "csv");
    assert_int_equal(result.status, 0);
    assert_contains(result.err, "SQ_LEVEL_WAVES.csv has 3");
    assert_contains(result.err, "SQ_IFETCH_LEVEL.csv: it is empty");
    assert_string_equal(cell_by(result.out, "metric", "Wavefront Occupancy", "dispatches"), "3");

    write_file("gaps/sysinfo.csv", PAPER_SYSINFO);
    write_file("gaps/pmc_perf.csv", "Dispatch_ID,Kernel_Name,SQ_WAVES,SQ_INSTS_SALU,SQ_INSTS,Start_Timestamp,End_"
                                    "Timestamp\n0,k,,8.1E+2,x,5,5\n1,k,,");
    result = gpuscope("analyze", "gaps", "--output-format", "csv", "-n", "per_second");
    assert_contains(result.err, "dropped 1 row that is cut short or malformed, the first on line 3");
    assert_contains(result.err, "1 counter value that is no number");
    assert_contains(result.err, "end when they start");
    assert_lacks(result.out, "inf");
    assert_string_equal(metric_value(result.out, "SALU"), "");
    assert_string_equal(metric_value(analyze_csv("gaps", "-q"), "SALU"), "810");

    write_file("none/sysinfo.csv", PAPER_SYSINFO);
    write_file("none/pmc_perf_0.csv", "Dispatch_ID,Kernel_Name,SQ_WAVES\n");
    assert_refused(gpuscope("analyze", "none"), 1, "none: no dispatches");
}

static const char *write_roofline_workload(void)
{
    struct text csv = {0};
    text_add(&csv, "Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp,SQ_INSTS_VALU_FMA_F32,SQ_INSTS_VALU_MFMA_"
                   "MOPS_BF16,TCC_EA_RDREQ_sum,TCP_TOTAL_CACHE_ACCESSES_sum");
    const char *const *zeros =
        WORDS("SQ_INSTS_VALU_FMA_F16", "SQ_INSTS_VALU_FMA_F64", "SQ_INSTS_VALU_MFMA_MOPS_F16",
              "SQ_INSTS_VALU_MFMA_MOPS_F32", "SQ_INSTS_VALU_MFMA_MOPS_F64", "TCC_EA_RDREQ_32B_sum", "TCC_BUBBLE_sum",
              "TCC_EA_WRREQ_sum", "TCC_EA_WRREQ_64B_sum");
    size_t count = 0;
    for (; zeros[count]; count++)
        text_printf(&csv, ",%s", zeros[count]);
    for (int bits = 16; bits <= 64; bits *= 2, count += 3)
        text_printf(&csv, ",SQ_INSTS_VALU_ADD_F%d,SQ_INSTS_VALU_MUL_F%d,SQ_INSTS_VALU_TRANS_F%d", bits, bits, bits);
    for (const char *const *row = WORDS("\n0,mixed,1,1001,1000,750,100,1000", "\n1,copy,1,501,0,0,100,100"); *row;
         row++) {
        text_add(&csv, *row);
        for (size_t i = 0; i < count; i++)
            text_add(&csv, ",0");
    }
    write_file("r/sysinfo.csv", PAPER_SYSINFO);
    write_file("r/pmc_perf.csv", kept(text_take(&csv)));
    return "r";
}

static void the_roofline_has_each_type_and_survives_no_flops(void **state)
{
    (void)state;
    const char *folder = write_roofline_workload();
    const char *csv = analyze_csv(folder, "--view", "roofline", "-m", "HBM");
    assert_string_equal(column_of(csv, "data_type"), "all fp32 tensor_bf16");
    assert_contains(csv, "mixed,fp32,dram,128,20,51200,2048,0.3125,memory,,nominal,\n");
    assert_string_equal(column_of(analyze_csv(folder, "-R", "all", "-m", "vL1D"), "intensity"), "8"); /* at 64 bytes */
    assert_int_equal(sheet_parse(analyze_csv(folder, "-b", "4", "-k", "1")).row_count, 0);
    write_file("r/roofline.csv", "device,HBMBw,HBMBwLow,FP32Flops,MFMABF16Flops\n0,1000,1,2000,0\n1,5,5,5,5\n");
    csv = analyze_csv(folder, "-R", "FP32", "BF16", "-m", "dram");
    assert_string_equal(column_of(csv, "peak_gflops"), "2000 ");
    assert_string_equal(column_of(csv, "roofs"), "measured measured");
}

static void a_point_above_its_roof_says_so(void **state)
{
    (void)state;
    const char *folder = write_roofline_workload();
    /* 1,000 accesses to L1 in 1,000 ns serve at most 64 GB/s. */
    write_file("r/roofline.csv", "device,HBMBw,L1Bw,FP32Flops\n0,5,80,2000\n");
    const char *csv = analyze_csv(folder, "-R", "fp32", "-m", "dram", "l1", "--decimal", "0");
    assert_string_equal(column_of(csv, "pct_of_roof"), "128 80");
    assert_string_equal(column_of(csv, "note"), "above its roof: it beats the benchmark ");
    assert_contains(gpuscope("analyze", folder, "-R", "fp32").out, "it beats the benchmark");
    assert_contains(gpuscope("analyze", folder, "-R", "fp32", "--output-format", "html").out, "it beats the benchmark");
    assert_int_equal(remove("r/roofline.csv"), 0);
    assert_string_equal(
        column_of(analyze_csv(folder, "-R", "fp32", "-m", "dram", "--specs-correction", "max_mclk:1"), "note"),
        "above its roof: counts, time and peak disagree");
}

static void write_gzip(const char *path, const char *content)
{
    gzFile file = gzopen(write_file(path, ""), "wb");
    assert_true(file && gzputs(file, content) > 0 && gzclose(file) == Z_OK);
}

#define LONG_HEADING                                                                                              \
    "GPU_ID,Dispatch_ID,Grid_Size,Workgroup_Size,Kernel_Name,Start_Timestamp,End_Timestamp,Counter_Name,Counter_" \
    "Value\n"
#define LONG_FIRST "2,0,64,64,k,1000,1090,SQ_WAVES,9\n2,0,64,64,k,1000,1090,SQ_INSTS_SALU,20\n"
#define LONG_SECOND                                                                                                    \
    "2,0,64,64,k,7000,7100,SQ_WAVES,9\n2,0,64,64,k,7000,7100,SQ_LEVEL_WAVES_ACCUM,50\n2,0,64,64,k,7000,7100,GRBM_GUI_" \
    "ACTIVE,10\n"

static void all_generations_give_the_same_answer(void **state)
{
    (void)state;
    write_file("a/sysinfo.csv", "workload_name,gpu_soc,numCU,maxWavesPerCU,sclk,name\nold,gfx90a,104,32,1700,mi200");
    write_file("a/pmc_perf.csv", "Index,KernelName,gpu-id,grd,wgr,SQ_WAVES,SQ_INSTS_SALU,GRBM_GUI_ACTIVE,BeginNs,"
                                 "EndNs\n0,k.kd,2,64,64,9,20.0,10,5,6\n");
    write_file("a/SQ_LEVEL_WAVES.csv", "Index,KernelName,SQ_ACCUM_PREV_HIRES\n0,k.kd,50\n");
    write_file("a/timestamps.csv",
               "Index,KernelName,grd,BeginNs,EndNs\n0,k.kd,64,13386742234691895,13386742234691995\n");
    write_file("c/pmc_perf.csv", LONG_HEADING LONG_FIRST LONG_SECOND);
    write_gzip("d/results_pmc_perf_0.csv.gz", LONG_HEADING LONG_FIRST);
    write_gzip("d/results_pmc_perf_SQ_LEVEL_WAVES_ACCUM.csv.gz", LONG_HEADING LONG_SECOND);
    write_file(
        "e/pmc_perf_0.csv",
        "Dispatch_ID,Kernel_Name,Grid_Size,SQ_INSTS_SALU,Start_Timestamp,End_Timestamp\n0,k (.kd),64,20,10.4,100.4\n");
    write_file("e/SQ_LEVEL_WAVES.csv", "Dispatch_ID,Kernel_Name,Grid_Size,GRBM_GUI_ACTIVE,SQ_ACCUM_PREV_HIRES,Start_"
                                       "Timestamp,End_Timestamp\n0,k,64,10,50,500,610\n");
    for (const char *const *folder = WORDS("a", "c", "d", "e"); *folder; folder++) {
        if (**folder != 'a')
            write_file(formatted("%s/sysinfo.csv", *folder), "gpu_arch,cu_per_gpu,max_waves_per_cu\ngfx90a,104,32\n");
        const char *csv = analyze_csv(*folder);
        assert_contains(csv, "\n10.1.4,instruction,Overall Instruction Mix,SALU,20,");
        assert_contains(csv, ",Wavefront Occupancy,5,5,5,3328,");
        assert_contains(csv, ",Kernel Time,100,");
        assert_string_equal(column_of(analyze_csv(*folder, "--list-stats"), "kernel"), "k");
    }
    assert_contains(analyze_csv("a", "-s"), "\nnum_hbm_channels,32,assumed\n");
}

static void passes_join_by_kernel_or_grid_and_keep_strays(void **state)
{
    (void)state;
    write_file("p/sysinfo.csv", PAPER_SYSINFO);
    write_file("p/pmc_perf_0.csv",
               "Dispatch_ID,Kernel_Name,Grid_Size,X_A,Start_Timestamp,End_Timestamp\n0,k,64,1,1,11\n1,k,128,2,1,21\n");
    write_file(
        "p/pmc_perf_1.csv",
        "Dispatch_ID,Kernel_Name,Grid_Size,X_B,Start_Timestamp,End_Timestamp\n0,k,128,20,1,41\n1,k,64,10,1,31\n");
    assert_string_equal(column_of(analyze_csv("p", "--view", "counters", "-d", "0"), "value"), "1 10");
    assert_string_equal(column_of(analyze_csv("p", "--view", "counters", "-d", "0", "--join-type", "kernel"), "value"),
                        "1 20");
    assert_string_equal(column_of(analyze_csv("p", "--view", "dispatches"), "duration_ns"), "20 30");
    write_file(
        "p/pmc_perf_2.csv",
        "Dispatch_ID,Kernel_Name,Grid_Size,X_C,Start_Timestamp,End_Timestamp\n0,k,64,5,1,21\n2,stray,64,7,1,9\n");
    const struct result result = gpuscope("analyze", "p", "--view", "counters", "--output-format", "csv");
    assert_contains(result.err, "2 of 3 dispatches are missing from some pass");
    assert_string_equal(column_of(result.out, "value"), "3 30 12");
    assert_string_equal(column_of(result.out, "dispatches"), "2 2 2");

    write_file("x/pmc_perf.csv",
               "Dispatch_ID,Kernel_Name,XCC_Index,TCC_HIT[0],TCC_HIT[1],SQ_WAVES\n0,k,0,1,2,9\n0,k,1,3,4,9\n");
    assert_string_equal(column_of(analyze_csv("x", "-q", "--view", "counters"), "counter"),
                        "SQ_WAVES TCC_HIT[0] TCC_HIT[16] TCC_HIT[17] TCC_HIT[1]");
    write_file("i/sysinfo.csv", PAPER_SYSINFO);
    write_file("i/profiling_config.yaml", "iteration_multiplexing: kernel\n");
    write_file("i/pmc_perf.csv", LONG_HEADING "2,0,64,64,k,1,2,X_A,5\n2,1,64,64,k,3,4,X_B,7\n2,2,64,64,k,5,6,X_A,6\n");
    assert_string_equal(column_of(analyze_csv("i", "--view", "counters", "-d", "1"), "value"), "5 7");
}

static void names_shorten_and_merge(void **state)
{
    (void)state;
    static const char *const names[] = {"void gemm(float*, int)", "void gemm<A, 4>(float*, int)",
                                        "void gemm<A<B >, 4>(float*, int)", "void gemm<A<B<C > >, 4>(float*, int)",
                                        "void ns::gemm<ns::A<B<C<int> > >, 4>(float*, int)"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *csv = analyze_csv(W, "--list-stats", "--kernel-verbose", formatted("%zu", i + 1));
        assert_string_equal(cell_by(csv, "kernel", names[i], "calls"), i == 0 ? "2" : "1");
        assert_contains(csv, ",softmax(float*),");
    }
    assert_string_equal(metric_value(analyze_csv(W, "--kernel-verbose", "1", "-k", "0"), "SALU"), "400");
}

static void runs_are_compared_and_nodes_are_ranks(void **state)
{
    (void)state;
    write_paper_workload("job/n1.site");
    write_paper_workload("job/n2");
    const char *csv = analyze_csv("-p", "job/n1.site", "-d", "0", "-p", "job/n2", "-d", "1", "-b", "10.1.4");
    assert_string_equal(
        formatted("%s %s %s", column_of(csv, "value"), column_of(csv, "value_2"), column_of(csv, "delta_pct_2")),
        "160 640 300");
    assert_contains(gpuscope("analyze", "-p", "job/n1.site", "-d", "0", "-p", "job/n2", "-d", "1", "-b", "10.1.4",
                             "--report-diff", "50")
                        .err,
                    "SALU changed by +300.0% in run 2");
    assert_string_equal(gpuscope("analyze", "-p", "job", "--list-nodes").out, "n1.site\nn2\n");
    assert_string_equal(column_of(analyze_csv("-p", "job", "--nodes", "--view", "gpus"), "gpu"), "0:2 0:3 1:2 1:3");
    assert_string_equal(
        column_of(analyze_csv("-p", "job", "--nodes", "n2", "n1.site", "--view", "gpus", "--gpu-id", "1:3", "2"),
                  "gpu"),
        "0:2 1:2 1:3");
    assert_refused(gpuscope("analyze", "-p", "job", "--nodes", "n3"), 1, "no node \"n3\"");
    write_file("job/n2/pmc_perf.csv",
               "Dispatch_ID,Kernel_Name,X_NEW,Start_Timestamp,End_Timestamp\n0,softmax(float*),77,1,1001\n");
    remove("job/n2/SQ_LEVEL_WAVES.csv");
    csv = analyze_csv("-p", "job", "--spatial-multiplexing", "--view", "counters", "--kernel-regex", "softmax");
    assert_string_equal(cell_by(csv, "counter", "X_NEW", "value"), "77");
    assert_string_equal(cell_by(csv, "counter", "SQ_INSTS_SALU", "value"), "10");
    assert_string_equal(column_of(analyze_csv("job", "--spatial-multiplexing", "--list-stats"), "total_ns"),
                        "3000 1000 500");
}

static void the_other_flags_work(void **state)
{
    (void)state;
    assert_contains(gpuscope("analyze", "--list-metrics", "gfx950").out, "2.1.7    compute      MFMA FLOPs (F6F4)");
    assert_lacks(gpuscope("analyze", "--list-metrics", "gfx90a").out, "F6F4");
    assert_refused(gpuscope("analyze", "--list-metrics", "gfx1"), 2, "gfx908");
    assert_contains(gpuscope("analyze", "-p", W, "--list-available-metrics").out,
                    "2.1.2    compute      MFMA FLOPs (F8)");
    const char *text = gpuscope("analyze", "-p", W, "-b", "2.1.10", "-g").out;
    assert_contains(text, "formula: 100 * SQ_ACTIVE_INST_VALU / $cu_cycles, where $cu_cycles = $C * $cu_per_gpu");
    assert_contains(text,
                    "inputs: SQ_ACTIVE_INST_VALU = 20000, GRBM_GUI_ACTIVE = 2500, $num_xcd = 2, $cu_per_gpu = 100");
    assert_string_equal(analyze_csv(W, "-b", "10.1.4", "--cols", "1", "3", "--include-cols", "Description"),
                        "id,metric,value,max,description\n10.1.4,SALU,210,640,Scalar ALU instructions.\n");
    text = gpuscope("analyze", "--path", W, "--block", "0", "1", "2.1.10").out;
    assert_contains(text, "\nKernels\n");
    assert_contains(text, "\nDispatches\n");
    assert_contains(text, "\nSystem\n");
    assert_contains(text, "cannot show overlap");
    assert_contains(gpuscope("analyze", W, "-b", "19").err, "no metric here has the id 19");
    assert_contains(gpuscope("analyze", W, "-VV").err, "read as rocprof-compute workload");
    assert_contains(gpuscope("analyze", "--dependency").out, "libyaml");
    assert_contains(gpuscope("analyze", "-s").out, "hostname");
    assert_refused(gpuscope("analyze", W, "--output-format", "csv", "--output-name", "w/pmc_perf"), 1, "is an input");
}

static void a_database_has_every_view(void **state)
{
    (void)state;
    assert_contains(gpuscope("analyze", W, "--output-format", "db").err, "wrote gpuscope.db");
    assert_contains(gpuscope("analyze", W, "--output-format", "db").err, "wrote gpuscope-2.db");
    const char *piped =
        "mkdir t && TMPDIR=t \"$0\" analyze \"$1\" --output-format db --output-name - | cmp - gpuscope.db && rmdir t";
    assert_int_equal(run_words(WORDS("sh", "-c", piped, GPUSCOPE_BINARY, W), NULL).status, 0);
    sqlite3 *database = NULL;
    sqlite3_stmt *row = NULL;
    sqlite3_open("gpuscope.db", &database);
    sqlite3_prepare_v2(database,
                       "SELECT (SELECT sum(duration_ns) FROM dispatches), (SELECT value FROM metrics WHERE id = "
                       "'10.1.4'), (SELECT value FROM kernel_metrics m JOIN kernels k ON k.id = kernel_id WHERE m.id = "
                       "'10.1.4' AND k.category = 'softmax')",
                       -1, &row, NULL);
    assert_int_equal(sqlite3_step(row), SQLITE_ROW);
    assert_string_equal(
        formatted("%s %s %s", sqlite3_column_text(row, 0), sqlite3_column_text(row, 1), sqlite3_column_text(row, 2)),
        "4700 210.0 20.0");
    sqlite3_finalize(row);
    sqlite3_close(database);
}

static void odd_workloads_give_no_wrong_figures(void **state)
{
    (void)state;
    /* A dispatch without cycles has no utilisation, and adds nothing to that of the others. */
    write_file("z/sysinfo.csv", PAPER_SYSINFO);
    write_file("z/pmc_perf.csv",
               "Dispatch_ID,Kernel_Name,GRBM_GUI_ACTIVE,SQ_ACTIVE_INST_VALU\n0,a,2000,50000\n1,a,0,90000\n");
    assert_string_equal(metric_value(analyze_csv("z"), "VALU Utilization"), "50");

    write_file("p/sysinfo.csv", PAPER_SYSINFO);
    write_file("p/pmc_perf_0.csv", PAPER_WORKLOAD);
    write_file("p/pmc_perf.csv", "Dispatch_ID,Kernel_Name\n");
    struct result result = gpuscope("-q", "analyze", "p", "-b", "2.1.10");
    assert_contains(result.out, "VALU Utilization");
    assert_contains(gpuscope("analyze", "p").err, "pmc_perf.csv has no rows, so the passes were joined anew");
    remove("p/pmc_perf.csv");
    write_file("p/perfmon/pmc_perf_1.txt", "pmc: SQ_WAVES\n");
    assert_contains(gpuscope("analyze", "p").err, "pmc_perf_1.csv is missing");

    write_paper_workload("mixed/a");
    write_paper_workload("mixed/b");
    write_file("mixed/b/sysinfo.csv", "gpu_arch,cu_per_gpu\ngfx90a,104\n");
    assert_refused(gpuscope("analyze", "mixed"), 1, "counters of different GPUs (gpu_arch gfx942 and gfx90a)");

    write_file("t/1_counter_collection.csv", "Dispatch_Id,Agent_Id,Process_Id,Kernel_Name,Counter_Name,Counter_"
                                             "Value\n1,2,50,a,A,1\n1,3,50,a,A,1\n1,2,51,a,A,1\n");
    write_file("t/eval_results.json", "{\"accuracy\": 1}");
    result = gpuscope("analyze", "t", "--view", "gpus", "--output-format", "csv");
    assert_string_equal(column_of(result.out, "calls"), "2 1");
    assert_contains(result.err, "left out eval_results.json");
}

static int compare_reals(const void *first, const void *second)
{
    return (*(const double *)first > *(const double *)second) - (*(const double *)first < *(const double *)second);
}

static void quantiles_agree_with_sorting(void **state)
{
    (void)state;
    struct random random = {4};
    for (int trial = 0; trial < 2000; trial++) {
        double values[40];
        double sorted[COUNT_OF(values)];
        const size_t count = (size_t)random_between(&random, 1, COUNT_OF(values));
        for (size_t i = 0; i < count; i++)
            values[i] = sorted[i] = (double)random_between(&random, 0, trial % 50);
        qsort(sorted, count, sizeof *sorted, compare_reals);
        const size_t quarters = (size_t)random_between(&random, 0, 4) * (count - 1);
        const double expected =
            sorted[quarters / 4] + (sorted[(quarters + 3) / 4] - sorted[quarters / 4]) * (double)(quarters % 4) / 4;
        expect(fabs(quantile_of(values, count, count > 1 ? (double)quarters / 4 / (double)(count - 1) : 0) - expected) <
                   1e-9,
               "trial %d", trial);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(metrics_keep_their_ids_and_combine_both_ways),
        SANDBOXED(occupancy_follows_from_the_launch),
        SANDBOXED(a_time_unit_leaves_counts_alone),
        SANDBOXED(filters_reach_every_kernel_and_dispatch_and_agree),
        SANDBOXED(damage_costs_only_what_is_damaged),
        SANDBOXED(the_roofline_has_each_type_and_survives_no_flops),
        SANDBOXED(a_point_above_its_roof_says_so),
        SANDBOXED(all_generations_give_the_same_answer),
        SANDBOXED(passes_join_by_kernel_or_grid_and_keep_strays),
        SANDBOXED(names_shorten_and_merge),
        SANDBOXED(runs_are_compared_and_nodes_are_ranks),
        SANDBOXED(the_other_flags_work),
        SANDBOXED(a_database_has_every_view),
        SANDBOXED(odd_workloads_give_no_wrong_figures),
        cmocka_unit_test(quantiles_agree_with_sorting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
