/* The traces and databases of rocprof, rocprofv2, rocprofv3 and rocmProfileData. */
#include <string.h>

#include "base/random.h"
#include "support/amd_fixtures.h"

#define AGENTS                                                                                                        \
    "\"Node_Id\",\"Logical_Node_Id\",\"Agent_Type\",\"Name\",\"Product_Name\",\"Cu_Count\"\n0,0,CPU,Epyc,Epyc,64\n1," \
    "1,GPU,gfx942,Paper,100\n2,2,GPU,gfx942,Paper,100\n"
#define KERNEL_HEADING                                                                                              \
    "Kind,Agent_Id,Queue_Id,Stream_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp,LDS_Block_Size,VGPR_"   \
    "Count,Accum_VGPR_Count,SGPR_Count,Workgroup_Size_X,Workgroup_Size_Y,Workgroup_Size_Z,Grid_Size_X,Grid_Size_Y," \
    "Grid_Size_Z\n"
#define KERNELS                                                                                                       \
    KERNEL_HEADING "KERNEL_DISPATCH,Agent 2,1,5,1,gemm.kd,200,400,0,128,0,16,16,16,1,64,32,1\nKERNEL_DISPATCH,Agent " \
                   "2,1,6,2,_Z7softmaxPf,100,300,0,8,0,16,64,1,1,64,1,1\n"
#define COPIES                                                                                                         \
    "Kind,Direction,Source_Agent_Id,Destination_Agent_Id,Start_Timestamp,End_Timestamp\nMEMORY_COPY,MEMORY_COPY_HOST_" \
    "TO_DEVICE,Agent 0,Agent 1,10,20\nMEMORY_COPY,MEMORY_COPY_DEVICE_TO_HOST,Agent 2,Agent 0,500,600\n"
#define COUNTER_HEADING "Dispatch_Id,Agent_Id,Grid_Size,Kernel_Name,Workgroup_Size,Counter_Name,Counter_Value\n"

static void a_kernel_trace_keeps_its_ids_and_finds_its_gpus(void **state)
{
    (void)state;
    assert_string_equal(column_of(analyze_csv(write_file("7_kernel_trace.csv", KERNELS), "--view", "gpus"), "gpu"),
                        "2");
    write_file("7_agent_info.csv", AGENTS);
    assert_contains(analyze_csv("7_kernel_trace.csv", "--view", "dispatches"),
                    "\n2,softmax(float*),softmax,1,6,100,200,200,1x1x1,64x1x1,8,,100,\n1,gemm,gemm,1,5,200,200,100,"
                    "4x2x1,16x16x1,128,,50,\n");
    assert_string_equal(column_of(analyze_csv("7_kernel_trace.csv", "--view", "dispatches", "--sort", "id"), "id"),
                        "1 2");
    assert_refused(gpuscope("7_agent_info.csv"), 1, "open its folder");
    assert_contains(
        gpuscope(write_file("lost.csv", KERNELS "KERNEL_DISPATCH,2,1,5,3,k,0,0,0,8,0,16,1,1,1,1,1,1\n")).err,
        "dropped 1 dispatch");
}

static void shuffled_ids_are_filtered_as_a_scan_would(void **state)
{
    (void)state;
    enum { COUNT = 300 };
    struct random random = {9};
    struct text csv = {0};
    int64_t durations[COUNT];
    text_add(&csv, "Dispatch_Id,Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n");
    for (int id = 0; id < COUNT; id++) {
        const long long start = random_between(&random, 1, 40);
        durations[id] = random_between(&random, 0, 3);
        text_printf(&csv, "%d,1,k%d,%lld,%lld\n", id, id % 2, start, start + durations[id]);
    }
    write_file("trace.csv", kept(text_take(&csv)));
    for (int trial = 0; trial < 8; trial++) {
        const long long first = random_between(&random, 0, COUNT - 1);
        const long long last = random_between(&random, first, COUNT - 1);
        const struct sheet sheet = sheet_parse(analyze_csv("trace.csv", "--view", "dispatches", "--sort", "id", "-d",
                                                           formatted("%lld-%lld", first, last)));
        assert_int_equal(sheet.row_count, last - first + 1);
        for (size_t row = 0; row < sheet.row_count; row++) {
            assert_int_equal(sheet_integer(sheet, row, "id"), first + (long long)row);
            assert_int_equal(sheet_integer(sheet, row, "duration_ns"), durations[first + (long long)row]);
        }
    }
}

static void a_folder_has_copies_and_counters(void **state)
{
    (void)state;
    write_file("out/host/7_agent_info.csv", AGENTS);
    write_file("out/host/7_kernel_trace.csv", KERNELS);
    write_file("out/host/7_memory_copy_trace.csv", COPIES);
    write_file("out/host/7_counter_collection.csv",
               COUNTER_HEADING "1,2,2048,gemm,256,SQ_WAVES,10\n1,2,2048,gemm,256,SQ_WAVES,22\n");
    const char *csv = analyze_csv("out", "--view", "dispatches");
    assert_string_equal(column_of(csv, "kernel"),
                        "[HIP memcpy Host-to-Device] softmax(float*) gemm [HIP memcpy Device-to-Host]");
    assert_string_equal(column_of(csv, "gpu"), "0 1 1 1");
    assert_string_equal(column_of(csv, "category"), "memory softmax gemm memory");
    assert_contains(analyze_csv("out", "--view", "counters"), "\nSQ_WAVES,32,,1,");

    write_file("runs/pmc_1/host/8_counter_collection.csv", COUNTER_HEADING "4,2,2048,gemm,256,TCC_HIT,30\n");
    write_file("runs/pmc_2/host/9_counter_collection.csv", COUNTER_HEADING "5,2,2048,gemm,256,TCC_MISS,10\n");
    assert_string_equal(metric_value(analyze_csv("runs", "-b", "memory"), "L2 Cache Hit Rate"), "75");
    const struct result joined = gpuscope("analyze", "out/host/7_kernel_trace.csv", "--counters", "runs", "-b",
                                          "memory", "--output-format", "csv");
    assert_contains(joined.err, "counters for 50.0% of the GPU time");
    assert_string_equal(metric_value(joined.out, "L2 Cache Hit Rate"), "75");
    assert_refused(gpuscope("--demo", "--counters", "runs"), 1, "another maker");
}

static const char json[] =
    "{\"rocprofiler-sdk-tool\":[{\"metadata\":{\"pid\":7},\"agents\":[{\"id\":{\"handle\":90},\"type\":1},"
    "{\"id\":{\"handle\":91},\"type\":2,\"gpu_index\":3,\"name\":\"gfx942\",\"product_name\":\"Paper\"}],"
    "\"counters\":[{\"id\":{\"handle\":5},\"name\":\"SQ_WAVES\"}],\"strings\":{\"pc_sample_instructions\":[\"s_"
    "waitcnt\",\"v_add\"],"
    "\"pc_sample_comments\":[\"a.cpp:1\",\"a.cpp:1\"]},\"kernel_symbols\":[{\"kernel_id\":0,\"kernel_name\":\"\"},"
    "{\"kernel_id\":9,\"kernel_name\":\"_Z4gemmPf.kd\",\"arch_vgpr_count\":128,\"accum_vgpr_count\":0,\"sgpr_count\":"
    "16}],"
    "\"callback_records\":{\"counter_collection\":[{\"dispatch_data\":{\"dispatch_info\":{\"kernel_id\":9,\"dispatch_"
    "id\":1}},"
    "\"records\":[{\"counter_id\":{\"handle\":5},\"value\":3.0},{\"counter_id\":{\"handle\":5},\"value\":4.0}]}]},"
    "\"buffer_records\":{\"kernel_dispatch\":[{\"start_timestamp\":100,\"end_timestamp\":300,\"stream_id\":{\"handle\":"
    "2},"
    "\"dispatch_info\":{\"agent_id\":{\"handle\":91},\"kernel_id\":9,\"dispatch_id\":1,\"group_segment_size\":0,"
    "\"workgroup_size\":{\"x\":256,\"y\":1,\"z\":1},\"grid_size\":{\"x\":1000,\"y\":2,\"z\":1}}}],"
    "\"memory_copy\":[{\"start_timestamp\":50,\"end_timestamp\":150,\"operation\":2,\"src_agent_id\":{\"handle\":90},"
    "\"dst_agent_id\":{\"handle\":91},\"bytes\":4096}],\"pc_sample_stochastic\":["
    "{\"inst_index\":1,\"record\":{\"dispatch_id\":1,\"wave_issued\":1,\"pc\":{\"code_object_id\":1,\"code_object_"
    "offset\":8}}},"
    "{\"inst_index\":0,\"record\":{\"dispatch_id\":1,\"wave_issued\":0,\"pc\":{\"code_object_id\":1,\"code_object_"
    "offset\":16},"
    "\"snapshot\":{\"stall_reason\":\"ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_WAITCNT\"}}},"
    "{\"inst_index\":0,\"record\":{\"dispatch_id\":1,\"wave_issued\":1,\"pc\":{\"code_object_id\":1,\"code_object_"
    "offset\":16}}}]}}]}";

static void json_has_kernels_copies_counters_and_samples(void **state)
{
    (void)state;
    write_file("7_results.json", json);
    assert_contains(analyze_csv("7_results.json", "--view", "dispatches"),
                    "\n0,[HIP memcpy "
                    "Host-to-Device],memory,3,,50,100,100,,,,,,4096\n1,gemm(float*),gemm,3,2,100,200,150,4x2x1,256x1x1,"
                    "128,0,50,\n");
    assert_contains(analyze_csv("7_results.json", "--view", "counters"), "\nSQ_WAVES,7,");
    assert_contains(analyze_csv("7_results.json", "-b", "21"), "\na.cpp:1,,,3,100,2,1,WAITCNT 1,gemm(float*)\n");
    assert_string_equal(column_of(analyze_csv("7_results.json", "-b", "21", "-k", "0"), "offset"), "8 16");
    assert_string_equal(
        column_of(analyze_csv("7_results.json", "-b", "21", "-k", "0", "--pc-sampling-rows", "1"), "offset"), "8");
    assert_string_equal(
        column_of(analyze_csv("7_results.json", "-k", "0", "--pc-sampling-sorting-type", "count"), "instruction"),
        "s_waitcnt v_add");
    write_file("w/ps_file_results.json", json);
    assert_string_equal(column_of(analyze_csv(write_paper_workload("w"), "-b", "21"), "count"), "3");
    write_file("v/7_ps_file_results.json", json);
    write_file("v/8_ps_file_results.json", json);
    assert_string_equal(column_of(analyze_csv(write_paper_workload("v"), "-b", "pc_sampling"), "count"), "6");

    const size_t kernels_end = (size_t)(strstr(json, "\"memory_copy\"") - json);
    const struct result cut = gpuscope(write_bytes("cut.json", json, kernels_end + 40));
    assert_contains(cut.err, "cut short; kept the 1 whole dispatches");
    assert_contains(cut.out, "gemm");
    assert_refused(gpuscope(write_bytes("cut.json", json, 100)), 1, "cut.json: it is cut short, before any GPU work");
}

#define ROCPD_SET(s, guid, times, time_values)                                                           \
    "CREATE TABLE rocpd_info_agent" s "(id, guid, type, type_index, name, product_name, extdata);"       \
    "INSERT INTO rocpd_info_agent" s " VALUES (1, '" guid "', 'GPU', " guid                              \
    ", 'gfx942', 'Paper', '{\"cu_count\": 100}');"                                                       \
    "CREATE TABLE rocpd_info_kernel_symbol" s "(id, guid, kernel_name, display_name);"                   \
    "INSERT INTO rocpd_info_kernel_symbol" s " VALUES (1, '" guid "', 'k" guid ".kd', '');"              \
    "CREATE TABLE rocpd_kernel_dispatch" s                                                               \
    "(guid, dispatch_id, kernel_id, event_id, grid_size_x, grid_size_y, grid_size_z, workgroup_size_x, " \
    "workgroup_size_y, workgroup_size_z, group_segment_size, private_segment_size, " times ");"          \
    "INSERT INTO rocpd_kernel_dispatch" s " VALUES ('" guid "', 1, 1, 1, 128, 1, 1, 64, 1, 1, 0, 0, " time_values ");"

static void the_databases_of_one_pass_are_its_processes(void **state)
{
    (void)state;
    const char *sql = ROCPD_SET("_a", "4", "start, \"end\", agent_id, queue_id", "10, 30, 1, 1");
    write_file("w/sysinfo.csv", PAPER_SYSINFO);
    write_database("w/pmc_perf_0_7.db", sql);
    write_database("w/pmc_perf_0_8.db", sql);
    write_database("w/pmc_perf_1_11.db", sql);
    write_database("w/pmc_perf_1_12.db", sql);
    assert_string_equal(column_of(analyze_csv("w", "--view", "dispatches"), "id"), "1 2");
}

static void rocpd_of_two_schemas_and_processes(void **state)
{
    (void)state;
    write_database(
        "merged.db",
        ROCPD_SET("_a", "4", "start, \"end\", agent_id, queue_id",
                  "10, 30, 1, 1") "CREATE TABLE rocpd_string_a(id, guid, string); INSERT INTO rocpd_string_a VALUES "
                                  "(1, '4', 'MEMORY_COPY_DEVICE_TO_HOST');"
                                  "CREATE TABLE rocpd_memory_copy_a(guid, start, \"end\", name_id, src_agent_id, "
                                  "dst_agent_id, size); INSERT INTO rocpd_memory_copy_a VALUES ('4', 40, 45, 1, 1, 0, "
                                  "64);" ROCPD_SET(
                                      "_b", "5", "start_id, end_id, track_id",
                                      "1, 2, 1") "CREATE TABLE rocpd_timestamp_b(id, guid, value); INSERT INTO "
                                                 "rocpd_timestamp_b VALUES (1, '5', 20), (2, '5', 60);"
                                                 "CREATE TABLE rocpd_track_b(id, guid, agent_id, stream_id); INSERT "
                                                 "INTO rocpd_track_b VALUES (1, '5', 1, 9);");
    const char *csv = analyze_csv("merged.db", "--view", "dispatches");
    assert_string_equal(column_of(csv, "kernel"), "k4 k5 [HIP memcpy Device-to-Host]");
    assert_string_equal(column_of(csv, "gpu"), "4 5 4");
    assert_string_equal(column_of(csv, "duration_ns"), "20 40 5");
    assert_contains(analyze_csv("merged.db", "-s"), "cu_per_gpu,100,");

    write_database(
        "views.db",
        "CREATE VIEW kernels AS SELECT 'g' guid, 3 dispatch_id, 5 start, 9 \"end\", 'k' name, 1 agent_type_index, 0 "
        "stream_id, 1 queue_id, 64 grid_x, 1 grid_y, 1 grid_z, 64 workgroup_x, 1 workgroup_y, 1 workgroup_z, 0 "
        "lds_size, 0 scratch_size;"
        "CREATE VIEW counters_collection AS SELECT 'g' guid, 3 dispatch_id, 'SQ_WAVES' counter_name, 8 value;");
    assert_contains(analyze_csv("views.db", "--view", "counters", "-d", "3"), "SQ_WAVES,8,");
}

static void the_older_tools(void **state)
{
    (void)state;
    write_file("results.csv", "Index,KernelName,gpu-id,queue-id,grd,wgr,BeginNs,EndNs,DurationNs\n0,\"k.kd\",8,0,128,"
                              "64,9007199254740993,9007199254741000,7\n");
    write_file("results.json", "{ "
                               "\"traceEvents\":[{}\n,{\"ph\":\"X\",\"args\":{\"BeginNs\":\"1\",\"EndNs\":\"2\","
                               "\"Name\":\"hipMalloc\"}}\n,{\"args\":{\"BeginNs\":\"9007199254740993\",\"EndNs\":"
                               "\"9007199254741000\",\"dev-id\":\"8\",\"queue-id\":\"0\",\"Name\":\"k\"}}]}");
    write_database("results.db", "CREATE TABLE OPS(BeginNs, EndNs, \"dev-id\", \"queue-id\", Name); INSERT INTO OPS "
                                 "VALUES (9007199254740993, 9007199254741000, 8, 0, 'k');");
    write_database("trace.rpd", "CREATE TABLE rocpd_string(id, string); INSERT INTO rocpd_string VALUES (1, ''), (2, "
                                "'k'), (3, 'KernelExecution'), (4, 'FillBuffer');"
                                "CREATE TABLE rocpd_op(id, gpuId, queueId, start, \"end\", description_id, opType_id); "
                                "INSERT INTO rocpd_op VALUES (1, 8, 0, 9007199254740993, 9007199254741000, 2, 3), (2, "
                                "8, 0, 9007199254741000, 9007199254741001, 1, 4);");
    for (const char *const *file = WORDS("results.csv", "results.json", "results.db", "trace.rpd"); *file; file++)
        assert_contains(analyze_csv(*file, "--view", "dispatches"), "\n0,k,misc,8,0,9007199254740993,7,7,");
    assert_contains(analyze_csv("trace.rpd", "--view", "kernels"), "[HIP memset]");
    assert_contains(analyze_csv(write_file("stats.csv", "\"Name\",\"Calls\",\"TotalDurationNs\"\n\"k.kd\",4,100\n"),
                                "--view", "kernels"),
                    "\n0,k,misc,100,100,100,4,25,");
    assert_refused(gpuscope(write_file("api.csv", "Name,Calls,TotalDurationNs\nhipMalloc,4,100\n")), 1,
                   "calls on the CPU");
    assert_string_equal(
        column_of(analyze_csv(write_file("untimed.csv", "Index,KernelName,SQ_WAVES\n0,k,4\n"), "--view", "kernels"),
                  "total_ns"),
        "");
}

static void an_analysis_database_combines_its_kernels(void **state)
{
    (void)state;
    write_database(
        "analysis.db",
        "CREATE TABLE compute_workload(workload_id, name, sub_name, sys_info_extdata, roofline_bench_extdata);"
        "INSERT INTO compute_workload VALUES (1, 'one', 'MI300', '{\"gpu_arch\": \"gfx942\"}', '{\"HBMBw\": 100, "
        "\"FP32Flops\": 900}'), (2, 'two', 'MI300', '{}', NULL);"
        "CREATE TABLE compute_kernel(kernel_uuid, workload_id, kernel_name); INSERT INTO compute_kernel VALUES (1, 1, "
        "'a'), (2, 1, 'b'), (3, 2, 'c');"
        "CREATE TABLE compute_dispatch(kernel_uuid, dispatch_id, gpu_id, start_timestamp, end_timestamp); INSERT INTO "
        "compute_dispatch VALUES (1, 0, 0, 1, 11), (1, 1, 0, 1, 11), (1, 2, 0, 1, 11), (2, 3, 0, 1, 6), (3, 0, 0, 1, "
        "2);"
        "CREATE TABLE compute_metric_definition(metric_uuid, workload_id, name, metric_id, description, table_name, "
        "sub_table_name, unit); INSERT INTO compute_metric_definition VALUES (1, 1, 'Hits', '17.3.8', 'x', 'L2', "
        "'Accesses', 'Hits');"
        "CREATE TABLE compute_kernel_metric_value(metric_uuid, kernel_uuid, value_name, value); INSERT INTO "
        "compute_kernel_metric_value VALUES (1, 1, 'Avg', 10), (1, 2, 'Avg', 30), (1, 1, 'Max', 12), (1, 2, 'Max', "
        "30), (1, 1, 'Median', 9), (1, 2, 'Median', 30);"
        "CREATE TABLE compute_kernel_roofline_data(kernel_uuid, total_flops, l1_cache_data, l2_cache_data, "
        "hbm_cache_data); INSERT INTO compute_kernel_roofline_data VALUES (1, 50, 0, 0, 2);");
    assert_contains(gpuscope("analysis.db").err, "--workload opens the others: two/MI300");
    assert_contains(analyze_csv("analysis.db", "-q", "-b", "17"),
                    "\n17.3.8,memory,Accesses,Hits,15,,30,,,Hits,4,,,,,\n");
    assert_string_equal(column_of(analyze_csv("analysis.db", "-q", "-b", "17", "-k", "0"), "median"), "9");
    assert_contains(analyze_csv("analysis.db", "-q", "-b", "4"), "\na,all,dram,50,2,900,100,25,memory,");
    assert_string_equal(column_of(analyze_csv("analysis.db", "--workload", "two", "--list-stats"), "kernel"), "c");
}

static void summaries_stay_out_of_a_folders_trace(void **state)
{
    (void)state;
    static const char stats[] = "Name,Calls,TotalDurationNs\ngemm,1,200\n";
    write_file("run/results_kernel_trace.csv", KERNELS);
    const char *alone = analyze_csv("run", "--view", "kernels");
    write_file("run/results_kernel_stats.csv", stats);
    write_file("run/results_domain_stats.csv", "Name,Calls,TotalDurationNs\nKERNEL_DISPATCH,2,400\n");
    assert_string_equal(analyze_csv("run", "--view", "kernels"), alone);

    write_file("run/a_results.csv", stats);
    const struct result result = gpuscope("analyze", "run", "--view", "kernels", "--output-format", "csv");
    assert_string_equal(result.out, alone);
    assert_contains(result.err, "left out a_results.csv: it is a summary");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_kernel_trace_keeps_its_ids_and_finds_its_gpus),
        SANDBOXED(shuffled_ids_are_filtered_as_a_scan_would),
        SANDBOXED(a_folder_has_copies_and_counters),
        SANDBOXED(json_has_kernels_copies_counters_and_samples),
        SANDBOXED(the_databases_of_one_pass_are_its_processes),
        SANDBOXED(rocpd_of_two_schemas_and_processes),
        SANDBOXED(the_older_tools),
        SANDBOXED(an_analysis_database_combines_its_kernels),
        SANDBOXED(summaries_stay_out_of_a_folders_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
