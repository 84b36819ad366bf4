/* What AMD's tools record wrongly or leave out, and the right values. */
#include <stdio.h>
#include <string.h>

#include "support/amd_fixtures.h"

#define W write_paper_workload("w")

static const char old_library[] = FIXTURES "/library-v1-uncorrected.db";

static const char *workload_on(const char *row)
{
    const char *folder = W;
    write_file("w/sysinfo.csv", formatted("gpu_arch,chip_id,compute_partition,memory_partition,cu_per_gpu,se_per_gpu,"
                                          "num_xcd,total_l2_chan,num_hbm_channels\n%s\n",
                                          row));
    return folder;
}

/* "8 corrected" */
static const char *fact(const char *csv, const char *name)
{
    return formatted("%s %s", cell_by(csv, "field", name, "value"), cell_by(csv, "field", name, "origin"));
}

static void the_chip_overrules_sysinfo(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        {"gfx942,29861,SPX,NPS1,304,32,1,16,16", "8 corrected", "128 corrected", "128 corrected"},
        {"gfx942,29881,SPX,NPS1,304,32,1,16,128", "8 corrected", "128 corrected", "128 recorded"}, /* virtual */
        {"gfx942,29884,SPX,NPS1,80,16,8,128,128", "4 corrected", "64 corrected", "128 recorded"},
        {"gfx942,29856,SPX,NPS1,228,24,6,96,96", "6 recorded", "96 recorded", "128 corrected"},
        {"gfx950,30114,DPX,NPS2,128,16,8,128,64", "4 corrected", "64 corrected", "64 recorded"},
        {"gfx950,30112,SPX,NPS1,128,16,8,128,128", "8 recorded", "128 recorded", "128 recorded"},
        {"gfx942,29857,CPX,NPS4,38,4,1,16,32", "1 recorded", "16 recorded", "32 recorded"},
        /* The mode is wrong, or missing, or the chip unknown: the CUs and engines tell. */
        {"gfx942,29857,SPX,NPS1,38,4,8,128,128", "1 corrected", "16 corrected", "128 recorded"},
        {"gfx942,29857,N/A,N/A,304,32,1,16,16", "8 corrected", "128 corrected", "128 corrected"},
        {"gfx942,1,SPX,NPS1,304,32,1,16,128", "8 corrected", "128 corrected", "128 recorded"},
        {"gfx90a,29704,NA,NA,110,8,8,16,32", "1 corrected", "32 corrected", "32 recorded"},
        {"gfx1151,5510,N/A,N/A,32,2,1,8,8", "1 recorded", "8 recorded", "8 recorded"},
    };
    static const char *const names[] = {"num_xcd", "total_l2_chan", "num_hbm_channels"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *csv = analyze_csv("-q", workload_on(cases[i][0]), "-s");
        for (size_t k = 0; k < COUNT_OF(names); k++)
            expect(strcmp(fact(csv, names[k]), cases[i][k + 1]) == 0, "%s: %s is %s", cases[i][0], names[k],
                   fact(csv, names[k]));
    }
}

static void metrics_follow_the_chip_unless_the_user_says_otherwise(void **state)
{
    (void)state;
    const char *folder = workload_on("gfx942,29861,SPX,NPS1,320,32,1,16,128");
    assert_string_equal(metric_value(analyze_csv(folder), "VALU Utilization"), "20");
    assert_contains(gpuscope("analyze", folder).out,
                    "note: corrected sysinfo to fit the MI325X: num_xcd 1 to 8, total_l2_chan 16 to 128\n");
    assert_string_equal(metric_value(analyze_csv(folder, "--specs-correction", "num_xcd: 1.9"), "VALU Utilization"),
                        "2.5");
    assert_string_equal(fact(analyze_csv(folder, "-s", "--specs-correction", "num_xcd:4"), "total_l2_chan"),
                        "64 corrected");
    assert_string_equal(fact(analyze_csv(folder, "-s", "--specs-correction", "total_l2_chan:16"), "total_l2_chan"),
                        "16 corrected");
    assert_refused(gpuscope("analyze", folder, "--specs-correction", "xcds:8"), 2, "no field \"xcds\"");
}

#define LAUNCH_HEADING \
    "Dispatch_ID,Kernel_Name,Grid_Size,Workgroup_Size,LDS_Per_Workgroup,Arch_VGPR,Accum_VGPR,SGPR,SQ_WAVES\n"

/* Each dispatch's registers, then its occupancy. */
static const char *registers_in(const char *csv)
{
    return formatted("%s: %s", column_of(csv, "registers"), column_of(csv, "occupancy_pct"));
}

static const char *launches_on(const char *architecture, const char *version, const char *rows)
{
    write_file("v/sysinfo.csv", formatted("gpu_arch,rocm_version\n%s,%s\n", architecture, version));
    write_file("v/pmc_perf.csv", formatted(LAUNCH_HEADING "%s", rows));
    return "v";
}

static void halved_vgprs_are_doubled(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        {"gfx950", "", "0,a,256,256,0,128,0,16,1\n1,b,256,256,0,12,0,16,1\n", "256 24: 25 100"},
        {"gfx942", "7.0.0", "0,a,256,256,0,128,0,16,1\n1,b,256,256,0,12,0,16,1\n", "128 12: 50 100"},
        {"gfx950", "", "0,a,256,256,0,128,0,16,1\n1,b,256,256,0,12,4,16,1\n", "128 12: 50 100"},
        {"gfx950", "", "0,a,256,256,0,264,0,16,1\n", "264: 12.5"},
        {"gfx950", "", "0,a,1024,1024,0,128,0,16,1\n", "128: 50"}, /* twice as many would not fit */
        {"gfx950", "7.1.0", "0,a,256,256,0,128,0,16,1\n", "256: 25"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            registers_in(analyze_csv(launches_on(cases[i][0], cases[i][1], cases[i][2]), "--view", "dispatches")),
            cases[i][3]);
    assert_string_equal(metric_value(analyze_csv("v"), "AGPRs"), "");
    assert_string_equal(fact(analyze_csv("v", "-s"), "vgpr_scale"), "2 corrected");
    /* Neither a library nor shorter names double them again. */
    assert_int_equal(gpuscope("database", "--import", "-w", "v", "--db", "l.db").status, 0);
    assert_string_equal(registers_in(analyze_csv("l.db", "--view", "dispatches", "--kernel-verbose", "1")), "256: 25");

    launches_on("gfx950", "8.0.0", "0,a,256,256,0,128,0,16,1\n");
    const struct result unsure = gpuscope("analyze", "v", "--view", "dispatches", "--output-format", "csv");
    assert_contains(unsure.err, "theoretical occupancy may be too high");
    assert_string_equal(registers_in(unsure.out), "128: 50");
    assert_string_equal(registers_in(analyze_csv("v", "--view", "dispatches", "--specs-correction", "vgpr_scale:2")),
                        "256: 25");
    assert_refused(gpuscope("analyze", "v", "--specs-correction", "vgpr_scale:3"), 2, "1 or 2");
}

/* One launch of gemm with 128 VGPRs and 80 KB of LDS, beside a kernel that was only loaded. */
static const char *write_json(const char *other_counts)
{
    return write_file(
        "1_results.json",
        formatted("{\"rocprofiler-sdk-tool\":[{\"agents\":[{\"id\":{\"handle\":9},\"type\":2,\"gpu_index\":0,\"name\":"
                  "\"gfx950\"}],"
                  "\"kernel_symbols\":[{\"kernel_id\":1,\"kernel_name\":\"gemm\",\"arch_vgpr_count\":128,\"accum_vgpr_"
                  "count\":0,"
                  "\"sgpr_count\":16},{\"kernel_id\":2,\"kernel_name\":\"idle\",%s}],"
                  "\"buffer_records\":{\"kernel_dispatch\":[{\"start_timestamp\":100,\"end_timestamp\":300,\"dispatch_"
                  "info\":{"
                  "\"agent_id\":{\"handle\":9},\"kernel_id\":1,\"dispatch_id\":1,\"group_segment_size\":81920,"
                  "\"workgroup_size\":{\"x\":256,\"y\":1,\"z\":1},\"grid_size\":{\"x\":256,\"y\":1,\"z\":1}}}]}}]}",
                  other_counts));
}

#define HALVED "\"arch_vgpr_count\":12,\"accum_vgpr_count\":0"
#define WHOLE "\"arch_vgpr_count\":12,\"accum_vgpr_count\":4"

static void kernels_that_were_only_loaded_tell_too(void **state)
{
    (void)state;
    assert_string_equal(column_of(analyze_csv(write_json(HALVED), "--view", "dispatches"), "registers"), "256");
    assert_string_equal(column_of(analyze_csv(write_json(WHOLE), "--view", "dispatches"), "registers"), "128");
    write_database(
        "2_results.db",
        "CREATE TABLE rocpd_info_agent_a(id, guid, type, type_index, name);"
        "INSERT INTO rocpd_info_agent_a VALUES (1, 'g', 'GPU', 0, 'gfx950');"
        "CREATE TABLE rocpd_info_kernel_symbol_a(id, guid, kernel_name, display_name, arch_vgpr_count, "
        "accum_vgpr_count, sgpr_count);"
        "INSERT INTO rocpd_info_kernel_symbol_a VALUES (1, 'g', 'gemm', '', 128, 0, 16), (2, 'g', 'idle', '', 12, 0, "
        "16);"
        "CREATE TABLE rocpd_kernel_dispatch_a(guid, dispatch_id, kernel_id, agent_id, start, \"end\", grid_size_x, "
        "grid_size_y, "
        "grid_size_z, workgroup_size_x, workgroup_size_y, workgroup_size_z, group_segment_size, private_segment_size);"
        "INSERT INTO rocpd_kernel_dispatch_a VALUES ('g', 1, 1, 1, 10, 30, 256, 1, 1, 256, 1, 1, 0, 0);");
    assert_string_equal(registers_in(analyze_csv("2_results.db", "--view", "dispatches")), "256: 25");
}

static const char *limiter_in(const char *csv)
{
    return cell_by(csv, "metric", "Limiter", "note");
}

static void static_lds_is_not_taken_for_the_whole(void **state)
{
    (void)state;
    write_file("c/3_agent_info.csv", "Node_Id,Agent_Type,Name\n1,GPU,gfx950\n");
    const char *counted = write_file("c/3_counter_collection.csv",
                                     "Dispatch_Id,Agent_Id,Grid_Size,Kernel_Name,Workgroup_Size,LDS_Block_Size,VGPR_"
                                     "Count,Accum_VGPR_Count,SGPR_Count,"
                                     "Counter_Name,Counter_Value\n1,1,256,gemm,256,512,12,0,16,SQ_WAVES,4\n");
    assert_string_equal(limiter_in(analyze_csv(counted, "-b", "occupancy")), "nothing (dynamic LDS unknown)");
    assert_string_equal(metric_value(analyze_csv(counted, "-b", "occupancy"), "LDS Allocation"), "512");
    assert_string_equal(column_of(analyze_csv(counted, "--view", "dispatches"), "shared_bytes"), "");
    assert_string_equal(column_of(analyze_csv(counted, "--view", "dispatches"), "registers"), "24");

    const char *csv = analyze_csv(write_json(HALVED), "--counters", counted, "-b", "occupancy");
    assert_string_equal(metric_value(csv, "LDS Allocation"), "81920");
    assert_string_equal(limiter_in(csv), "LDS");

    launches_on("gfx942", "7.0.0", "0,a,256,256,0,8,0,16,1\n");
    assert_string_equal(limiter_in(analyze_csv("v")), "nothing");
    write_file("v/perfmon/pmc_perf_0.yaml", "jobs: []\n");
    assert_string_equal(limiter_in(analyze_csv("v")), "nothing (dynamic LDS unknown)");
}

static void integrals_need_no_level_files(void **state)
{
    (void)state;
    write_file("w/sysinfo.csv", PAPER_SYSINFO);
    write_file("w/perfmon/SQ_LEVEL_WAVES.txt", "pmc: SQ_LEVEL_WAVES SQ_ACCUM_PREV_HIRES\n");
    write_file("w/perfmon/SQ_INST_LEVEL_LDS.txt", "pmc: SQ_INST_LEVEL_LDS SQ_ACCUM_PREV_HIRES\n");
    write_file("w/pmc_perf.csv", "Dispatch_ID,Kernel_Name,SQ_IFETCH_LEVEL,SQ_ACCUM_PREV_HIRES,SQ_IFETCH,SQ_LEVEL_WAVES,"
                                 "SQ_ACCUM_PREV_HIRES_7,GRBM_GUI_ACTIVE,SQ_ACCUM_PREV_HIRES_8,SQ_INSTS_LDS\n"
                                 "0,k,0,300,10,0,800000,2000,5,1\n");
    const char *csv = analyze_csv("w");
    assert_string_equal(metric_value(csv, "Wavefront Occupancy"), "800");
    assert_string_equal(metric_value(csv, "L1I Fetch Latency"), "30");
    assert_string_equal(metric_value(csv, "LDS Latency"), "");
    const char *text = gpuscope("analyze", "w").out;
    assert_contains(text, "SQ_INST_LEVEL_LDS.csv is missing");
    assert_lacks(text, "SQ_LEVEL_WAVES.csv is missing");
}

static void a_write_to_l2_is_half_a_line(void **state)
{
    (void)state;
    write_file("w/sysinfo.csv", PAPER_SYSINFO);
    write_file("w/pmc_perf.csv", "Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp,SQ_INSTS_VALU_MFMA_MOPS_F32,"
                                 "TCP_TCC_READ_REQ_sum,TCP_TCC_WRITE_REQ_sum,TCP_TCC_ATOMIC_WITH_RET_REQ_sum,"
                                 "TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum\n0,k,1,1001,10,10,20,0,0\n");
    assert_string_equal(column_of(analyze_csv("w", "-R", "tensor_fp32", "-m", "l2"), "intensity"), "2");
}

static void rdna_gets_no_formula_of_instinct(void **state)
{
    (void)state;
    const char *rows = "Dispatch_ID,Kernel_Name,Grid_Size,Workgroup_Size,Arch_VGPR,SGPR,Start_Timestamp,End_Timestamp,"
                       "SQ_WAVE_CYCLES,SPI_CSN_WAVE\n0,k,512,256,8,128,1,501,100,0\n";
    write_file("r/sysinfo.csv", "gpu_arch,num_xcd\ngfx1100,1\n");
    write_file("r/pmc_perf.csv", rows);
    const char *kept_metrics = "Grid Size Workgroup Size VGPRs LDS Allocation Scratch Allocation Kernel Time";
    assert_string_equal(column_of(analyze_csv("-q", "r"), "metric"), kept_metrics);
    const char *text = gpuscope("analyze", "r", "-R", "fp32").out;
    assert_contains(text, "The roofline block has no formulas for gfx1100");
    assert_lacks(text, "needs counters");

    /* A file that names no GPU. */
    assert_string_equal(column_of(analyze_csv("-q", write_file("counted.csv", rows), "--view", "metrics"), "metric"),
                        kept_metrics);
    assert_string_equal(metric_value(analyze_csv("r", "--specs-correction", "gpu_arch:gfx942"), "Wave Cycles"), "400");

    write_file(".config/gpuscope/rules/metrics/amd-mine.ini",
               "[table Mine]\nblock = scheduler\ngpus = rdna\n[metric Own Cycles]\nvalue = SQ_WAVE_CYCLES\n");
    assert_string_equal(metric_value(analyze_csv("-q", "r"), "Own Cycles"), "100");
    assert_lacks(analyze_csv(W), "Own Cycles");
}

/* Release 0.1.0 wrote it. "chip" is an MI325X with 1 XCD recorded and no level files, and "vgprs" a gfx950. */
static void stored_workloads_are_corrected_too(void **state)
{
    (void)state;
    const char *csv = analyze_csv(old_library, "--workload", "chip", "--view", "metrics");
    assert_string_equal(metric_value(csv, "VALU Utilization"), "80");
    assert_string_equal(metric_value(csv, "Wavefront Occupancy"), "800");
    assert_string_equal(fact(analyze_csv(old_library, "--workload", "chip", "-s"), "num_xcd"), "8 corrected");
    assert_lacks(gpuscope("analyze", old_library, "--workload", "chip").out, "is missing");
    assert_string_equal(registers_in(analyze_csv(old_library, "--workload", "vgprs", "--view", "dispatches")),
                        "256 24: 25 100");
    csv = analyze_csv(old_library, "--workload", "vgprs", "-d", "0", "-b", "7.1");
    assert_string_equal(metric_value(csv, "VGPRs"), "256");
    assert_string_equal(metric_value(csv, "AGPRs"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(the_chip_overrules_sysinfo),
        SANDBOXED(metrics_follow_the_chip_unless_the_user_says_otherwise),
        SANDBOXED(halved_vgprs_are_doubled),
        SANDBOXED(kernels_that_were_only_loaded_tell_too),
        SANDBOXED(static_lds_is_not_taken_for_the_whole),
        SANDBOXED(integrals_need_no_level_files),
        SANDBOXED(a_write_to_l2_is_half_a_line),
        SANDBOXED(rdna_gets_no_formula_of_instinct),
        SANDBOXED(stored_workloads_are_corrected_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
