/* What rocprof-compute has added since 3.4: its folders, its panels' syntax and its flags. */
#include <stdio.h>
#include <sys/utsname.h>
#include <zlib.h>

#include "support/amd_fixtures.h"
#include "support/stand_ins.h"
#include "table/cell.h"

#define RESULTS                                                                                                        \
    "GPU_ID,GUID,Dispatch_ID,Grid_Size,Workgroup_Size,Kernel_Name,Start_Timestamp,End_Timestamp,Counter_Name,Counter_" \
    "Value\n"
#define SYMBOLS "kernel_id,kernel_name,kernel_short_name,arch_vgpr,accum_vgpr,sgpr\n"
#define DISPATCHES                                                                                                 \
    "dispatch_id,kernel_id,gpu_id,correlation_id,grid_size,workgroup_size,lds_per_workgroup,scratch_per_workitem," \
    "start_timestamp,end_timestamp\n"
#define READINGS "dispatch_id,counter_name,counter_value\n"

static void write_packed(const char *stem, const char *content)
{
    gzFile file = gzopen(write_file(formatted("%s.csv.gz", stem), ""), "wb");
    assert_true(file && gzputs(file, content) >= 0 && gzclose(file) == Z_OK);
}

static void plan_pass(const char *pass)
{
    write_file(formatted("w/perfmon/%s.yaml", pass), "jobs:\n- pmc:\n  - A\n");
}

static const char *counter_sum(const char *csv, const char *counter)
{
    return cell_by(csv, "counter", counter, "value");
}

static void only_the_results_of_a_pass_are_counted(void **state)
{
    (void)state;
    const char *first = RESULTS "1,a,1,64,64,gemm,100,300,A,5\n";
    write_file("w/sysinfo.csv", PAPER_SYSINFO);
    write_packed("w/results_pmc_perf_0", first);
    write_packed("w/ml_api_trace_pmc_perf_0_counter_collection", first);
    write_packed("w/torch_trace_pmc_perf_0_counter_collection", first);
    write_packed("w/ml_api_trace_pmc_perf_0_marker_api_trace", "Domain,Function\n");
    write_packed("w/kernel_symbols_pmc_perf_0", "");
    write_packed("w/results_pmc_perf_SQ_LEVEL_WAVES_ACCUM", RESULTS "1,b,1,64,64,gemm,700,900,SQ_ACCUM_PREV_HIRES,9\n");
    plan_pass("pmc_perf_0");
    plan_pass("pmc_perf_SQ_LEVEL_WAVES_ACCUM");
    plan_pass("counter_def_SQ_LEVEL_WAVES");
    const char *csv = analyze_csv("w", "--view", "counters");
    assert_string_equal(counter_sum(csv, "A"), "5");
    assert_string_equal(counter_sum(csv, "SQ_LEVEL_WAVES_ACCUM"), "9");

    plan_pass("pmc_perf_1");
    write_packed("w/kernel_symbols_pmc_perf_1", "Kernel_Name,Kernel_Short_Name\n");
    const struct result result = gpuscope("analyze", "w", "--view", "kernels");
    assert_contains(result.err, "results_pmc_perf_1.csv is missing");
    assert_contains(result.out, "operators are not read");
    write_file("w/profiling_config.yaml", "iteration_multiplexing: kernel\n");
    assert_string_equal(column_of(analyze_csv("w", "--view", "kernels"), "total_ns"), "200");
}

/* The two processes give different kernels the same ids. Counter `name` has two instances. */
static void write_processes(const char *pass, int first_pid, const char *name)
{
    plan_pass(pass);
    for (int pid = first_pid; pid < first_pid + 2; pid++) {
        const bool is_first = pid == first_pid;
        write_packed(formatted("w/agents_%s_%d", pass, pid), "node_id\n6\n4\n");
        write_packed(formatted("w/kernel_symbols_%s_%d", pass, pid),
                     is_first ? SYMBOLS "1,gemm,g,32,0,16\n2,\"relu(int, int)\",r,8,0,16\n"
                              : SYMBOLS "1,scan,s,16,0,16\n");
        write_packed(formatted("w/dispatch_%s_%d", pass, pid),
                     is_first ? DISPATCHES "9,2,4,1,64,64,0,0,500,600\n7,1,4,1,512,256,1024,0,100,400\n"
                              : DISPATCHES "7,1,6,1,64,64,0,0,100,150\n");
        write_packed(formatted("w/counters_%s_%d", pass, pid),
                     is_first ? formatted(READINGS "7,%s,1\n9,%s,10\n7,%s,2\n", name, name, name)
                              : formatted(READINGS "7,%s,100\n", name));
    }
}

static void the_processes_of_a_pass_are_numbered_together(void **state)
{
    (void)state;
    write_file("w/sysinfo.csv", PAPER_SYSINFO);
    write_processes("pmc_perf_0", 99, "A");
    write_processes("pmc_perf_SQ_LEVEL_WAVES_ACCUM", 200, "SQ_LEVEL_WAVES_ACCUM");
    const char *csv = analyze_csv("w", "--view", "dispatches");
    assert_string_equal(column_of(csv, "id"), "1 2 3");
    assert_string_equal(column_of(csv, "kernel"), "gemm relu(int, int) scan");
    assert_string_equal(column_of(csv, "gpu"), "0 0 1");
    assert_string_equal(column_of(csv, "duration_ns"), "300 100 50");
    assert_contains(csv, ",2x1x1,256x1x1,32,1024,");
    csv = analyze_csv("w", "--view", "counters", "-d", "1");
    assert_string_equal(counter_sum(csv, "A"), "3");
    assert_string_equal(counter_sum(csv, "SQ_LEVEL_WAVES_ACCUM"), "3");
}

static void what_a_process_has_lost_is_named(void **state)
{
    (void)state;
    write_file("w/sysinfo.csv", PAPER_SYSINFO);
    write_processes("pmc_perf_0", 10, "A");
    write_packed("w/counters_pmc_perf_0_10", READINGS "7,A,1\n8,A,1\n7,A,many\n");
    write_packed("w/kernel_symbols_pmc_perf_0_10", "");
    assert_int_equal(remove("w/dispatch_pmc_perf_0_11.csv.gz"), 0);
    const struct result result = gpuscope("analyze", "w", "--view", "dispatches", "--output-format", "csv");
    assert_string_equal(column_of(result.out, "kernel"), "[kernel 1]");
    assert_contains(result.err, "counters_pmc_perf_0_11.csv.gz: it needs dispatch_pmc_perf_0_11.csv, which is missing");
    assert_contains(result.err, "left out 1 of the process's dispatches");
    assert_contains(result.err, "left out 1 of its rows");
    assert_contains(result.err, "malformed, the first on line 4");
    assert_contains(result.err, "go by their numbers");

    write_packed("w/dispatch_pmc_perf_0_10", "something,else\n1,2\n");
    assert_refused(gpuscope("analyze", "w"), 1, "which is missing");
    write_packed("w/results_pmc_perf_0", RESULTS "1,a,1,64,64,gemm,100,300,A,5\n");
    assert_string_equal(column_of(analyze_csv("w", "--view", "kernels"), "calls"), "1");
}

static void a_folder_that_is_a_number_is_that_rank(void **state)
{
    (void)state;
    write_paper_workload("job/2");
    write_paper_workload("job/10");
    assert_string_equal(column_of(gpuscope("analyze", "job", "--view", "ranks", "--output-format", "csv").out, "rank"),
                        "2 2 10 10");
    assert_contains(gpuscope("analyze", "job/2", "-b", "0.1").out, "job/2: ");
}

#define PANEL                                                                                                  \
    "Panel Config:\n  id: 2500\n  title: Mine\n  data source:\n  - metric_table:\n      id: 2501\n"            \
    "      header: {metric: Metric, value: Avg, unit: Unit, peak: Peak, pct_of_peak: Percent of Peak}\n      " \
    "metric:\n"
#define ROW(name, value, unit, peak, pct) \
    "        " name ": {value: '" value "', unit: " unit ", peak: " peak ", pct_of_peak: " pct "}\n"
#define FORMULA(name, value) ROW(name, value, "x", "None", "false")

/* In the workload, A is 1, 2, 6, 7 and B is 2, 0, 4, 0. */
static void panels_share_folders_and_formulas(void **state)
{
    (void)state;
    write_paper_workload("w");
    write_file("w/sysinfo.csv", "gpu_arch,gpu_model,vbios,se_per_gpu,sa_per_se,l2_banks,num_memory_channels\n"
                                "gfx1152,RDNA35,N/A,3,2,4,8\n");
    write_file("p/gfx115x/collectables.yaml", "collectables:\n"
                                              "  a: {id: collect.a, formula: SUM(A)}\n"
                                              "  b: {id: collect.b, formula: SUM(B) - 2}\n"
                                              "  both: {id: collect.both, formula: _collect.a + _collect.b}\n");
    write_file("p/gfx115x/gfx11_config_template.yaml", "panels: []\n");
    write_file("p/gfx115x/a.yaml",
               PANEL ROW("rate", "SUM(A) / SUM($denom)", "Bytes/s", "4 + 4", "true")
                   ROW("share", "SUM(B)", "Percent", "100", "False") ROW("endless", "SUM(B)", "x", "None", "true")
                       FORMULA("sum", "2 * COLLECT_SUM(_collect.a, -_collect.b, _collect.both)")
                           FORMULA("ratio", "ROUND(COLLECT_RATIO(_collect.a - _collect.b, _collect.b + _collect.b), 1)")
                               FORMULA("most", "MAX(_collect.both)") FORMULA("capped", "MIN(_collect.a, 100)")
                                   FORMULA("facts", "$num_gl1c * $l2_banks"));
    const char *csv = analyze_csv("w", "--config-dir", "p");
    assert_string_equal(column_of(csv, "value"), "4 6 6 64 1.5 8 16 24");
    assert_string_equal(column_of(csv, "pct_of_peak"), "50       ");
    assert_contains(column_of(csv, "unit"), "byte/s % ");
    write_file("p/gfx1152/a.yaml", PANEL FORMULA("own", "1"));
    assert_string_equal(column_of(analyze_csv("w", "--config-dir", "p"), "metric"), "own");

    const struct format format = {.decimals = ALL_DECIMALS};
    assert_string_equal(format_measure(2e9, "Bytes/s", &format).text, "2 GB/s");
    assert_string_equal(format_measure(12.34, "Percent", &format).text, "12.3%");
}

static void a_faulty_collectable_is_named(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"{a: {formula: SUM(A)}}", PANEL FORMULA("m", "_collect.b"),
         "a.yaml:9: Avg of \"m\": _collect.b is not defined"},
        {"{a: {formula: SUM(A)}}", PANEL FORMULA("m", "COLLECT_RATIO(_collect.a)"), "COLLECT_RATIO takes 2 arguments"},
        {"{a: {formula: SUM(A)}}", PANEL FORMULA("m", "COLLECT_SUM(_collect.a"), "expected ) at the end"},
        {"{a: {formula: 1 + _collect.a}}", PANEL FORMULA("m", "_collect.a"), "may not use itself"},
        {"{a: {id: a}}", PANEL, "collectables.yaml:1: a collectable needs a `formula`"},
    };
    write_paper_workload("w");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("p/collectables.yaml", formatted("collectables: %s\n", cases[i][0]));
        write_file("p/a.yaml", cases[i][1]);
        assert_refused(gpuscope("analyze", "w", "--config-dir", "p"), 1, cases[i][2]);
    }
}

static void analyze_takes_the_new_spellings(void **state)
{
    (void)state;
    write_paper_workload("w");
    assert_string_equal(analyze_csv("w", "--experimental", "--membw-analysis", "--debug-table-view", "--view", "table",
                                    "--debug-single-metric", "--pc-sampling-rows", "0", "-b", "sol,l2", "wavefront"),
                        analyze_csv("w", "-g", "-b", "2", "17", "7"));
    assert_contains(gpuscope("analyze", "--debug", "--debug-verify-deps").out, "SQLite");
    assert_refused(gpuscope("analyze", "w", "--pc-sampling-rows=-1"), 2, "or 0 for all");
    assert_refused(gpuscope("analyze", "w", "--torch-operator", "*conv*"), 2, "--torch-operator: a workload's markers");
    assert_refused(gpuscope("analyze", "w", "-o", "report"), 2, "-o: it is now --output-name");

    const char *blocks = gpuscope("analyze", "--list-blocks", "gfx942").out;
    assert_contains(blocks, "0   topstats ");
    assert_contains(blocks, "\n17  l2              L2 cache\n");
    write_file("p/gfx115x/a.yaml", PANEL FORMULA("m", "1"));
    assert_contains(profile("--list-blocks", "gfx115x", "--config-dir", "p").out,
                    "PC samples\n25                  Mine\n");
    assert_refused(profile("--list-blocks", "sm_90"), 2, "--list-blocks takes gfx908");
}

#define dry(...) \
    profile("--dry-run", "--specs-correction", "gpu_arch:gfx942,gpu_model:MI300X", __VA_ARGS__, "--", "./app")

static void prepare(void)
{
    static const char *const of_launchers[] = {
        "OMPI_COMM_WORLD_RANK", "PMI_RANK", "RANK",       "SLURM_PROCID",
        "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "WORLD_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < COUNT_OF(of_launchers); i++)
        unsetenv(of_launchers[i]);
    prepare_stand_ins();
    write_stand_in("bin/rocprofv3", "");
    write_stand_in("bin/rocminfo", "exit 1\n");
    write_stand_in("bin/amd-smi", "exit 1\n");
    write_stand_in("bin/rocm-smi", "exit 1\n");
}

static void profile_says_how_many_passes_there_are(void **state)
{
    (void)state;
    prepare();
    struct result result = assert_succeeds(dry("-n", "run", "--experimental", "--no-native-tool", "--pc-sampling"));
    assert_contains(result.err, "1 pass, which runs the program once\n");
    result = assert_succeeds(
        dry("-n", "run", "-b", "topstats", "l2", "pc_sampling", "--kernel-iteration-range", "1", "3:5", "7-7"));
    size_t lists = 0;
    for (const char *at = result.out; (at = strstr(at, ".txt: pmc:")); at++)
        lists++;
    assert_true(lists > 1);
    assert_contains(result.err,
                    formatted("%zu passes, each of which runs the program: %zu for counters, 1 for PC samples\n",
                              lists + 1, lists));
    assert_contains(result.out, "[1,3-5,7]");
}

static void profile_fills_in_its_folder(void **state)
{
    (void)state;
    prepare();
    struct utsname host;
    assert_int_equal(uname(&host), 0);
    assert_refused(dry("--output-directory", "%rank%"), 2, "--output-directory: %rank% is a task's rank");
    assert_refused(dry("--output-directory", "%env{NOT_SET}%"), 2, "the variable NOT_SET is not set");
    setenv("PMI_RANK", "3", 1);
    setenv("PMI_SIZE", "4", 1);
    write_file("lib/librocprofiler-sdk.so", "");
    const char *commands =
        assert_succeeds(dry("-b", "17.1.2", "--output-directory", "%hostname%/%gpumodel%_%env{PMI_SIZE}%/5%r%rank%",
                            "--rocprofiler-sdk-tool-path", "lib/rocprofiler-sdk/librocprofiler-sdk-tool.so"))
            .out;
    assert_contains(commands, formatted("/%s/MI300X_4/5%%r3/rocprof_output/", host.nodename));
    assert_contains(commands, "/lib/rocprofiler-sdk/librocprofiler-sdk-tool.so:");
    assert_contains(dry("-b", "17.1.2", "--output-directory", "out").out, "/out/3/rocprof_output/");
    assert_contains(dry("-b", "17.1.2", "-n", "run").out, "/workloads/run/3/rocprof_output/");
    unsetenv("PMI_RANK");
    unsetenv("PMI_SIZE");
}

static void profile_refuses_by_name(void **state)
{
    (void)state;
    prepare();
    assert_refused(dry("-d", "results/today"), 2, "--output-directory names a folder");
    assert_refused(dry("-n", "run", "--kernel-iteration-range", "0"), 2, "a launch from 1");
    assert_refused(dry("-p", "a", "--output-directory", "b"), 2, "not both");
    assert_refused(dry("-n", "run", "--rocprofiler-sdk-tool-path", "tool.so"), 2, "a path that ends in");
    assert_refused(dry("--attach-pid", "7"), 2, "--attach-pid: gpuscope starts the program");
    assert_refused(dry("--iteration-multiplexing=kernel"), 2, "--iteration-multiplexing: it needs");
    write_file("p/a.yaml", PANEL FORMULA("m", "SUM(SQ_WAVES)"));
    assert_refused(dry("-n", "run", "--config-dir", "p", "--membw-analysis"), 2, "--membw-analysis: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(only_the_results_of_a_pass_are_counted),
        SANDBOXED(the_processes_of_a_pass_are_numbered_together),
        SANDBOXED(what_a_process_has_lost_is_named),
        SANDBOXED(a_folder_that_is_a_number_is_that_rank),
        SANDBOXED(panels_share_folders_and_formulas),
        SANDBOXED(a_faulty_collectable_is_named),
        SANDBOXED(analyze_takes_the_new_spellings),
        SANDBOXED(profile_says_how_many_passes_there_are),
        SANDBOXED(profile_fills_in_its_folder),
        SANDBOXED(profile_refuses_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
