/* `gpuscope profile` with stand-ins for ROCm's tools, which check their arguments and write the documented files. */
#include <stdio.h>
#include <sys/utsname.h>

#include "support/amd_fixtures.h"
#include "support/stand_ins.h"

#define WORKLOAD "workloads/run/MI300X"

static const char rocminfo[] = "cat <<END\n"
                               "HSA Agents\n"
                               "*******\n"
                               "Agent 1\n"
                               "*******\n"
                               "  Name:                    Paper CPU\n"
                               "  Device Type:             CPU\n"
                               "  Compute Unit:            64\n"
                               "*******\n"
                               "Agent 2\n"
                               "*******\n"
                               "  Name:                    gfx942\n"
                               "  Marketing Name:          Paper\n"
                               "  Device Type:             GPU\n"
                               "    L1:                      32(0x20) KB\n"
                               "  Chip ID:                 29857(0x74a1)\n"
                               "  Max Clock Freq. (MHz):   2000\n"
                               "  Compute Unit:            304\n"
                               "  SIMDs per CU:            4\n"
                               "  Shader Engines:          32\n"
                               "  Max Waves Per CU:        32(0x20)\n"
                               "  ISA Info:\n"
                               "      Name:                    amdgcn-amd-amdhsa--gfx942\n"
                               "END\n";

/* In launch d, an accumulator counts 600 d, TCC_HIT 30 d, and the rest 10 d. A launch takes 1,000 ns, or without
 * counters 400. */
static const char measure[] =
    "# measure FORM COUNTER...: holds them to the hardware's limits, and prints two launches of gemm and one of relu.\n"
    "measure() { form=$1; shift; echo \"$*\" | awk -v form=$form '\n"
    "BEGIN { split(\"SQ 8 TA 2 TD 2 TCP 4 TCC 4 CPC 2 CPF 2 SPI 6 GRBM 2 GDS 4\", l)\n"
    "        for (i = 1; i < 20; i += 2) limit[l[i]] = l[i + 1] }\n"
    "{ for (i = 1; i <= NF; i++) {\n"
    "    block = $i; sub(/C?_.*/, \"\", block); if (block != \"SQ\") { block = $i; sub(/_.*/, \"\", block) }\n"
    "    gpu[i] = $i ~ /:device=1/; sub(/:.*/, \"\", $i); slot = $i; sub(/\\[.*/, \"\", slot)\n"
    "    if (!seen[gpu[i] slot]++ && ++used[gpu[i] block] > limit[block]) exit 1\n"
    "    if ($i == \"SQ_ACCUM_PREV_HIRES\" && (form == \"long\" || $(i - 1) !~ /LEVEL/)) exit 1\n"
    "    names = names \",\" $i }\n"
    "  if (form == \"long\") print \"Dispatch_Id,Agent_Id,Process_Id,Grid_Size,Workgroup_Size,Kernel_Name,\" \\\n"
    "                            \"Start_Timestamp,End_Timestamp,Counter_Name,Counter_Value\"\n"
    "  else print \"Index,gpu-id,pid,grd,wgr,KernelName,BeginNs,EndNs\" names\n"
    "  for (d = 1; d <= 3; d++) {\n"
    "    rest = \",77,1024,256,\" (d < 3 ? \"\\\"gemm(int, int)\\\",\" : \"relu,\") 5000 * d \",\" 5000 * d + (NF ? "
    "1000 : 400)\n"
    "    values = \"\"\n"
    "    for (i = 1; i <= NF; i++) {\n"
    "      value = d * ($i ~ /ACCUM/ ? 600 : $i ~ /^TCC_HIT/ ? 30 : 10); values = values \",\" value\n"
    "      if (form == \"long\") print d + 3 * gpu[i] \",Agent \" 2 + gpu[i] rest \",\" $i \",\" value }\n"
    "    if (form != \"long\") print d - 1 \",2\" rest values } }' || refuse \"cannot count $*\"; }\n"
    "listed() { sed -n 's/^pmc://p' \"$1\"; }\n"
    "set -f\n";

static const char rocprofv3[] =
    ". ./measure.sh\n"
    "while case $1 in\n"
    "    -i) shift; list=$1 ;; -d) shift; folder=$1 ;; -E) shift; extra=$1 ;; -o) shift; name=$1 ;;\n"
    "    --output-format) shift; format=$1; [ \"$2\" != json ] || shift ;;\n"
    "    --kernel-include-regex|--kernel-iteration-range|--pc-sampling-method|--pc-sampling-unit) shift ;;\n"
    "    --pc-sampling-interval) shift ;;\n"
    "    --kernel-trace|--memory-copy-trace|--marker-trace|--hip-trace|--kokkos-trace|--pc-sampling-beta-enabled) ;;\n"
    "    --kernel-rename=false) ;;\n"
    "    --) shift; false ;;\n"
    "    *) refuse \"unknown option $1\" ;;\n"
    "esac; do shift; done\n"
    "[ -z \"$extra\" ] || ROCPROF_EXTRA_COUNTERS_CONTENTS=$(cat \"$extra\") env true || refuse 'too long'\n"
    "\"$@\" || exit\n"
    "[ ! -e silent ] || exit 0\n"
    "if [ -z \"$list\" ]; then\n"
    "    mkdir -p \"$folder\"; prefix=$folder/$(echo \"$name\" | sed s/%pid%/77/)\n"
    "    printf 'Agent_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp\\n2,1,relu,100,350\\n' \\\n"
    "        > \"${prefix}_kernel_trace.csv\"\n"
    "    [ \"$name\" != ps_file ] || printf '%s\\n' \\\n"
    "        Sample_Timestamp,Exec_Mask,Dispatch_Id,Instruction,Instruction_Comment,Correlation_Id \\\n"
    "        120,1,1,s_waitcnt,relu.hip:7,1 > \"${prefix}_pc_sampling_stochastic.csv\"\n"
    "    exit 0\n"
    "fi\n"
    "for counter in $(listed \"$list\"); do case $counter in *_ACCUM*|*\\[*)\n"
    "    grep -qF \"\\\"${counter%:*}\\\"\" \"$extra\" || refuse \"$counter is not defined\" ;;\n"
    "esac; done\n"
    "mkdir -p \"$folder/pmc_1/host\"\n"
    "[ ! -e agents ] || cp agents \"$folder/pmc_1/host/77_agent_info.csv\"\n"
    "for pid in 77 $(cat more_pids 2>/dev/null); do\n"
    "    measure long $(listed \"$list\") > \"$folder/pmc_1/host/${pid}_counter_collection.csv\"\n"
    "done\n";

static const char rocprofv2[] =
    ". ./measure.sh\n"
    "[ \"$1 $3 $ROCPROFILER_INDIVIDUAL_XCC_MODE\" = \"-i -d 1\" ] || refuse \"wrong options\"\n"
    "list=$2; folder=$4; shift 4\n"
    "\"$@\" && mkdir \"$folder/pmc_1\" && measure wide $(listed \"$list\") > \"$folder/pmc_1/results_77.csv\"\n";

static const char rocprof[] = ". ./measure.sh\n"
                              "[ \"$1 $3 $4 $5 $#\" = \"-i --timestamp on -o 7\" ] || refuse \"wrong options\"\n"
                              "sh -c \"$7\" && measure wide $(listed \"$2\") > \"$6\"\n";

static void prepare(void)
{
    prepare_stand_ins();
    write_file("measure.sh", measure);
    write_stand_in("bin/rocminfo", rocminfo);
    write_stand_in("bin/amd-smi", "exit 1\n");
    write_stand_in("bin/rocm-smi", "printf 'GPU[0] : %s\\n' 'Valid mclk range: 900Mhz - 1300Mhz' "
                                   "'Compute Partition: SPX' 'Memory Partition: NPS1'\n");
    write_stand_in("bin/rocprofv3", rocprofv3);
    write_stand_in("bin/rocprofv2", rocprofv2);
    write_stand_in("bin/rocprof", rocprof);
}

#define with(backend, ...) profile("--backend", backend, "-n", "run", __VA_ARGS__)
#define v3(...) with("rocprofv3", __VA_ARGS__)

static const char *ids_without_values(const char *metrics)
{
    const struct sheet sheet = sheet_parse(metrics);
    struct text ids = {0};
    assert_true(sheet.row_count > 100);
    for (size_t row = 0; row < sheet.row_count; row++) {
        /* Only gfx950 counts a channel's stalls by their cause. */
        const bool is_of_gfx950 =
            strstr(sheet_text(sheet, row, "metric"), " Stall (") && *sheet_text(sheet, row, "metric") <= '9';
        if (*sheet_text(sheet, row, "id") && !*sheet_text(sheet, row, "value") && !is_of_gfx950)
            text_printf(&ids, " %s", sheet_text(sheet, row, "id"));
    }
    return kept(text_take(&ids));
}

static void a_full_run_gives_the_metrics(void **state)
{
    (void)state;
    prepare();
    const struct result result =
        assert_succeeds(profile("-n", "run", "--join-type", "grid", "--", "./app", AWKWARD_WORDS));
    assert_string_equal(read_whole_file("app.log"), AWKWARD_LOG);
    assert_contains(result.err, "pass 1 of ");
    assert_contains(result.err, "the roofs will be nominal");
    assert_contains(result.err, "to open it: gpuscope " WORKLOAD "\n");
    assert_false(exists(WORKLOAD "/rocprof_output"));

    const char *metrics = analyze_csv(WORKLOAD, "--view", "metrics");
    assert_string_equal(metric_value(metrics, "L2 Cache Hit Rate"), "75");
    assert_string_equal(metric_value(metrics, "L1I Fetch Latency"), "60");
    assert_string_equal(column_of(analyze_csv(WORKLOAD, "--view", "kernels"), "total_ns"), "2000 1000");
    assert_contains(analyze_csv(WORKLOAD, "--view", "roofline"), "nominal");
    const struct sheet system = sheet_parse(read_whole_file(WORKLOAD "/sysinfo.csv"));
    const char *const facts[][2] = {{"gpu_arch", "gfx942"}, {"cu_per_gpu", "304"},  {"num_xcd", "8"},
                                    {"max_mclk", "1300"},   {"sqc_per_gpu", "160"}, {"num_hbm_channels", "128"}};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        assert_string_equal(sheet_text(system, 0, facts[i][0]), facts[i][1]);

    /* The stand-in's bank conflicts are 10 / 0, and it tells no registers or memory. No metric lacks a counter. */
    assert_string_equal(ids_without_values(metrics),
                        " 2.1.18 12.1.3 12.2.3 7.1.5 7.1.6 7.1.7 7.1.8 7.1.9 3.1.12 3.1.13 3.1.14 3.1.15");
}

static void only_the_chosen_counters_are_collected(void **state)
{
    (void)state;
    prepare();
    assert_succeeds(v3("-b", "17.1.2", "-k", "gemm", "relu", "-d", "0", "4:7", "--", "./app"));
    assert_string_equal(read_whole_file(WORKLOAD "/perfmon/pmc_perf_0.txt"),
                        "pmc: TCC_HIT_sum TCC_MISS_sum\n\ngpu:\nrange:\nkernel:\n");
    assert_int_equal(count_entries(WORKLOAD "/perfmon"), 1);
    assert_contains(read_whole_file("calls.log"),
                    "--kernel-include-regex gemm|relu --kernel-iteration-range [1,5-7] -- ./app");
    assert_refused(v3("-b", "17.9", "--", "./app"), 2, "no metric 17.9");
    assert_contains(v3("--list-available-metrics", "-b", "17.1").out, "17.1.2");

    assert_succeeds(profile("-n", "lds", "--set", "mem_thruput", "--", "./app"));
    const char *counted = analyze_csv("workloads/lds/MI300X", "--view", "counters");
    assert_contains(counted, "TCP_GATE_EN2_sum");
    assert_contains(counted, "TCC_BUSY_sum");
    assert_lacks(counted, "TCC_HIT_sum");

    const char *sets = assert_succeeds(profile("--list-sets")).out;
    assert_contains(sets, "AGPRs");
    for (const char *const *set = WORDS("compute_thruput_util", "compute_thruput_flops", "mem_thruput", "launch_stats");
         *set; set++) {
        assert_contains(sets, *set);
        const char *commands = assert_succeeds(v3("--set", *set, "--dry-run", "--", "./app")).out;
        expect(count_lines(commands) == 2, "%s takes more than a pass:\n%s", *set, commands);
    }
}

static void the_counters_suit_the_gpu(void **state)
{
    (void)state;
    prepare();
    write_stand_in("bin/rocminfo", "exit 1\n");
    assert_refused(v3("--dry-run", "--", "./app"), 1, "--specs-correction gpu_arch:");
    const char *rdna = v3("--dry-run", "-b", "2.1.4", "--specs-correction", "gpu_arch:gfx1151", "--", "./app").out;
    assert_contains(rdna, "pmc: GL2C_HIT_sum GL2C_MISS_sum\n");
    assert_refused(v3("--specs-correction", "gpu_arch:gfx1100", "--", "./app"), 1, "the GPU is a gfx1100");
    const char *mi100 = v3("--dry-run", "--specs-correction", "gpu_arch:gfx908", "--", "./app").out;
    assert_contains(mi100, " TCC_EA_RDREQ_sum");
    assert_lacks(mi100, "MFMA");
    const char *mi350 = v3("--dry-run", "--specs-correction", "gpu_arch:gfx950", "--", "./app").out;
    assert_contains(mi350, " SPI_CS0_WAVE");
    assert_contains(mi350, "_F6F4");
    assert_lacks(mi350, " SPI_CSN_WAVE");
    assert_false(exists("workloads"));
}

static void a_users_metric_brings_its_counters(void **state)
{
    (void)state;
    prepare();
    write_file(".config/gpuscope/rules/metrics/amd-mine.ini",
               "[table Mine]\nblock = memory\nid = 40.1\n"
               "[metric Skew]\nid = 0\nvalue = TCC_HIT[0] + TCC_HIT[17] + FIRST(XYZ_BUSY, 0)\n");
    write_file("rocm/.info/version", "6.4.1-83\n");
    assert_contains(assert_succeeds(v3("-b", "40", "--", "./app")).err, "are unknown: XYZ_BUSY");
    assert_contains(read_whole_file(WORKLOAD "/perfmon/pmc_perf_0.yaml"),
                    "{gfx942: {expression: \"select(TCC_HIT,[DIMENSION_XCC=[1], DIMENSION_INSTANCE=[1]])\"}}");
    assert_string_equal(cell_by(analyze_csv(WORKLOAD, "-b", "40"), "metric", "Skew", "max"), "180");
}

static void a_users_symbol_leaves_the_metrics_above_it_alone(void **state)
{
    (void)state;
    prepare();
    write_file(".config/gpuscope/rules/metrics/amd-mine.ini",
               "[symbol l2_bytes]\nvalue = TCC_READ_sum\n[symbol total_l2_chan]\nvalue = 7\n");
    assert_succeeds(v3("-b", "17.1.1", "--", "./app"));
    assert_contains(read_whole_file(WORKLOAD "/perfmon/pmc_perf_0.txt"), "pmc: TCC_REQ_sum\n");
    assert_contains(analyze_csv(WORKLOAD, "-b", "17.1.1", "--include-cols", "inputs"), "$total_l2_chan = 128");
}

static void panels_and_amd_smi_are_heard(void **state)
{
    (void)state;
    prepare();
    write_stand_in("bin/rocm-smi", "exit 1\n");
    write_stand_in("bin/amd-smi", "[ $1 = static ] && printf ' COMPUTE_PARTITION: CPX\\n MEMORY_PARTITION: N/A\\n' ||\n"
                                  "printf ' GFX_0:\\n  MAX_CLK: 2100 MHz\\n MEM_0:\\n  MAX_CLK: 1250 MHz\\n'\n");
    write_file("panels/gfx942/0500_cp.yaml",
               "Panel Config:\n  id: 500\n  title: Front\n  data source:\n"
               "  - metric_table:\n      id: 501\n      title: Fetcher\n      header: {metric: Metric, avg: Avg}\n"
               "      metric:\n        Busy: {avg: AVG(CPF_BUSY / CPF_IDLE)}\n");
    assert_contains(assert_succeeds(v3("-b", "5", "--config-dir", "panels", "--specs-correction",
                                       "cu_per_gpu:38,se_per_gpu:4", "--", "./app"))
                        .err,
                    WORKLOAD " --config-dir panels\n");
    assert_contains(read_whole_file(WORKLOAD "/perfmon/pmc_perf_0.txt"), "pmc: CPF_BUSY CPF_IDLE\n");
    const struct sheet system = sheet_parse(read_whole_file(WORKLOAD "/sysinfo.csv"));
    assert_string_equal(sheet_text(system, 0, "num_xcd"), "1");
    assert_string_equal(sheet_text(system, 0, "max_mclk"), "1250");
    assert_lacks(read_whole_file(WORKLOAD "/sysinfo.csv"), "memory_partition");
}

static void the_older_collectors_get_lists_and_a_timing_pass(void **state)
{
    (void)state;
    prepare();
    for (const char *const *backend = WORDS("rocprofv2", "rocprof"); *backend; backend++) {
        setenv("ROCPROF", *backend, 1);
        assert_succeeds(profile("-n", "run", "-p", *backend, "-b", "2", "-k", "gemm", "relu", "-d", "0:3", "--",
                                "./app", AWKWARD_WORDS));
        assert_string_equal(read_whole_file("app.log"), AWKWARD_LOG);
        const char *list = read_whole_file(formatted("%s/perfmon/SQ_IFETCH_LEVEL.txt", *backend));
        assert_contains(list, "pmc: SQ_IFETCH_LEVEL SQ_ACCUM_PREV_HIRES SQ_IFETCH ");
        assert_contains(list,
                        strcmp(*backend, "rocprof") == 0 ? "range: 0:3\nkernel: gemm,relu\n" : "range:\nkernel:\n");
        assert_lacks(read_whole_file(formatted("%s/pmc_perf.csv", *backend)), "_F8");
        assert_string_equal(metric_value(analyze_csv(*backend, "-b", "2"), "L1I Fetch Latency"), "60");
        assert_string_equal(column_of(analyze_csv(*backend, "--view", "kernels"), "total_ns"), "800 400");
    }
    assert_refused(profile("-n", "run", "-b", "21", "--", "./app"), 2, "does not work with ROCPROF=rocprof");
}

static void rocprofv2_is_held_to_the_filters(void **state)
{
    (void)state;
    prepare();
    assert_succeeds(with("rocprofv2", "-p", "range", "-b", "17.1.2", "-d", "1:3", "-k", "gemm", "--", "./app"));
    assert_string_equal(column_of(analyze_csv("range", "--view", "dispatches"), "id"), "1");
    assert_succeeds(with("rocprofv2", "-p", "names", "-b", "17.1.2", "-k", "elu", "conv", "--", "./app"));
    assert_contains(read_whole_file("names/perfmon/pmc_perf_0.txt"), "kernel: elu conv\n");
    assert_string_equal(column_of(analyze_csv("names", "--view", "kernels"), "kernel"), "relu");
}

#define MY_METRICS ".config/gpuscope/rules/metrics/amd-mine.ini"
#define MY_TABLE "[table Mine]\nblock = memory\nid = 40.1\n[metric Mine]\nid = 0\n"
#define dry(backend, ...) assert_succeeds(with(backend, "--dry-run", __VA_ARGS__, "--", "./app"))

static void no_run_has_more_definitions_than_a_variable_holds(void **state)
{
    (void)state;
    prepare();
    struct text metrics = {0};
    text_add(&metrics, "[table Mine]\nblock = memory\nid = 40.1\n");
    for (int i = 0; i < 8 * 128; i++)
        text_printf(&metrics, "[metric M%d]\nid = %d\nvalue = TCC_EA0_WRREQ_DRAM_CREDIT_STALL%d[%d]\n", i, i, i / 128,
                    i % 128);
    write_file(MY_METRICS, kept(text_take(&metrics)));
    assert_contains(assert_succeeds(v3("-b", "40", "--", "./app")).err, "pass 2 of 2");
    assert_int_equal(count_lines(read_whole_file(WORKLOAD "/perfmon/pmc_perf_1.yaml")), 3 + 4 * 128);
    assert_contains(
        assert_succeeds(v3("-p", "all", "-b", "40", "--spatial-multiplexing", "0", "1", "2", "--", "./app")).err,
        "pass 2 of 2");
}

static void a_definition_names_only_counters_that_exist(void **state)
{
    (void)state;
    prepare();
    write_file(MY_METRICS, MY_TABLE "value = SQC_DCACHE_INFLIGHT_LEVEL_ACCUM + SQ_VMEM_TA_CMD_FIFO_FULL + "
                                    "SQ_VMEM_TA_ADDR_FIFO_FULL + TCC_HIT[0] + TCC_OLD[0]\n");
    const char *const stocks[][3] = {
        {"7.0.0",
         "rocprofiler-sdk:\n  counters:\n  - name: TCC_HIT\n    definitions:\n    - architectures: [gfx90a, gfx942]\n"
         "  - {name: TCC_OLD, definitions: [{architectures: [gfx90a]}]}\n"
         "  - {name: SQ_VMEM_TA_ADDR_FIFO_FULL, definitions: [{architectures: [gfx942]}]}\n",
         "definitions: [{architectures: [gfx942], block: SQ, event: 337}]}"},
        {"6.4.0",
         "TCC_HIT:\n  architectures:\n    gfx90a/gfx942: {block: TCC}\nTCC_OLD: {architectures: {gfx90a: {}}}\n"
         "SQ_VMEM_TA_ADDR_FIFO_FULL: {architectures: {gfx942: {}}}\n",
         "architectures: {gfx942: {block: SQ, event: 337}}}"}};
    for (size_t i = 0; i < COUNT_OF(stocks); i++) {
        write_file("rocm/.info/version", stocks[i][0]);
        write_file("rocm/share/rocprofiler-sdk/counter_defs.yaml", stocks[i][1]);
        assert_contains(assert_succeeds(v3("-b", "40", "--overwrite", "--", "./app")).err, "made from: TCC_OLD\n");
        const char *definitions = read_whole_file(WORKLOAD "/perfmon/SQC_DCACHE_INFLIGHT_LEVEL.yaml");
        for (const char *const *part = WORDS(stocks[i][2], "event: 139", "accumulate(SQC_DCACHE", "select(TCC_HIT,");
             *part; part++)
            assert_contains(definitions, *part);
        assert_lacks(definitions, "TCC_OLD");
        assert_lacks(definitions, "TA_ADDR");
    }
}

static void an_mi100_gets_its_spellings_and_its_metrics_file(void **state)
{
    (void)state;
    prepare();
    write_file(MY_METRICS, MY_TABLE "value = TCC_EA_RDREQ_DRAM_sum + TCC_EA0_RDREQ_sum + TCC_EA_WRREQ_LEVEL[1] + "
                                    "TCC_EA_WRREQ_DRAM_CREDIT_STALL_sum\n");
#define MI100 "-b", "40", "--specs-correction", "gpu_arch:gfx908"
    assert_contains(dry("rocprofv3", MI100).out, "pmc: TCC_EA_RDREQ_sum TCC_EA0_RDREQ_DRAM_sum "
                                                 "TCC_EA_WRREQ_DRAM_CREDIT_STALL_sum TCC_EA0_WRREQ_LEVEL[1]\n");
    assert_contains(dry("rocprofv2", MI100).err, "without rocprof-compute's metrics.xml");
    write_file("rocm/libexec/rocprofiler-compute/rocprof_compute_soc/profile_configs/metrics.xml", "");
    for (const char *const *backend = WORDS("rocprofv2", "rocprof"); *backend; backend++) {
        const char *commands = dry(*backend, MI100).out;
        assert_lacks(commands, "TCC_EA0_");
        assert_contains(commands, formatted("%s -m /", *backend));
        assert_lacks(dry(*backend, MI100, "--collector-option=-m", "--collector-option=mine.xml").out, "metrics.xml");
        assert_lacks(dry(*backend, "-b", "40").out, " -m ");
    }
}

static void an_old_rocprofv3_is_asked_only_for_what_it_has(void **state)
{
    (void)state;
    prepare();
    write_file("rocm/.info/version", "6.2.4-139\n");
    assert_contains(assert_succeeds(profile("-n", "run", "-b", "2", "--dry-run", "--", "./app")).out,
                    "bin/rocprofv2 -i");
    const struct result forced = dry("rocprofv3", "-b", "2");
    assert_lacks(forced.out, " -E ");
    assert_lacks(forced.out, "_ACCUM");
    assert_contains(forced.err, "counts levels and channels: SQ_LEVEL_WAVES_ACCUM");
    assert_refused(v3("-k", "gemm", "--", "./app"), 2, "ROCm 6.3 or later, and this is of 6.2");
    assert_refused(v3("--kokkos-trace", "--", "./app"), 2, "ROCm 6.3 or later");
    assert_refused(v3("-b", "21", "--", "./app"), 2, "ROCm 6.4 or later");

    /* The collector's own installation counts, and not the machine's. */
    write_file(".info/version", "6.4.1-83\n");
    write_file("lib/rocprofiler-sdk/librocprofiler-sdk-tool-kokkosp.so", "");
    assert_contains(assert_succeeds(profile("-n", "run", "-b", "2", "--dry-run", "--", "./app")).out, " -E ");
    assert_contains(dry("rocprofv3", "-b", "21").out, "--pc-sampling-method host_trap");
    assert_refused(v3("--pc-sampling-method", "stochastic", "--", "./app"), 2, "ROCm 7.0 or later");
    assert_refused(v3("--retain-rocpd-output", "--", "./app"), 2, "ROCm 7.0 or later");
    const char *traced = dry("rocprofv3", "-b", "17.1.2", "--kokkos-trace").out;
    assert_contains(traced, "\nKOKKOS_TOOLS_LIBS=/");
    assert_contains(traced, "--marker-trace -o %pid% --memory-copy-trace --hip-trace -- ./app");

    unlink(".info/version");
    write_stand_in("bin/rocprofv3", "[ $1 = --version ]\n");
    assert_contains(dry("rocprofv3", "-b", "21").out, "--pc-sampling-method stochastic");
}

static const char *recorded(const char *folder, const char *fact)
{
    return sheet_text(sheet_parse(read_whole_file(formatted("%s/sysinfo.csv", folder))), 0, fact);
}

static void amd_smi_gives_the_highest_memory_clock(void **state)
{
    (void)state;
    prepare();
    write_stand_in("bin/rocm-smi", "exit 1\n");
    write_stand_in("bin/amd-smi",
                   "case $* in *--json) cat clocks ;; static*) echo ' COMPUTE_PARTITION: DPX' ;; esac; exit 2\n");
#define CLOCKS(low, high)                                                                                            \
    "[{\"clock\": {\"mem\": {\"current level\": 0, \"frequency_levels\": {\"Level 9\": " low ", \"Level 10\": " high \
    "}}, \"soc\": {\"frequency_levels\": {\"Level 0\": \"2100 MHz\"}}}}]"
    for (const char *const *clocks =
             WORDS(CLOCKS("\"900 MHz\"", "\"1500 MHz\""),
                   "{\"gpu_data\": " CLOCKS("\"N/A\"", "{\"value\": \"1500\", \"unit\": \"MHz\"}") "}");
         *clocks; clocks++) {
        write_file("clocks", *clocks);
        assert_succeeds(v3("-b", "17.1.2", "--overwrite", "--", "./app"));
        assert_string_equal(recorded(WORKLOAD, "max_mclk"), "1500");
        assert_string_equal(recorded(WORKLOAD, "compute_partition"), "DPX");
    }
}

static void the_collector_has_the_last_word_on_xcds(void **state)
{
    (void)state;
    prepare();
    write_stand_in("bin/rocm-smi", "exit 1\n");
    assert_succeeds(v3("-p", "guessed", "-b", "17.1.2", "--specs-correction", "se_per_gpu:8", "--", "./app"));
    assert_string_equal(recorded("guessed", "num_xcd"), "2");
    write_file("agents", "Node_Id,Logical_Node_Id,Agent_Type,Name,Num_Xcc\n0,0,CPU,Paper,1\n2,2,GPU,gfx942,4\n");
    assert_succeeds(v3("-b", "17.1.2", "--", "./app"));
    assert_string_equal(recorded(WORKLOAD, "num_xcd"), "4");
    assert_string_equal(recorded(WORKLOAD, "total_l2_chan"), "64");
    assert_succeeds(v3("-p", "told", "-b", "17.1.2", "--specs-correction", "num_xcd:6", "--", "./app"));
    assert_string_equal(recorded("told", "num_xcd"), "6");
}

static void a_symbol_is_read_once_however_often_it_is_used(void **state)
{
    (void)state;
    prepare();
    struct text metrics = {0};
    text_add(&metrics, "[symbol s0]\nvalue = TCC_READ_sum\n");
    for (int i = 1; i <= 60; i++)
        text_printf(&metrics, "[symbol s%d]\nvalue = $s%d + $s%d\n", i, i - 1, i - 1);
    write_file(MY_METRICS, formatted("%s" MY_TABLE "value = $s60\n", kept(text_take(&metrics))));
    const struct result result = run_words(WORDS("timeout", "-s", "KILL", "60", GPUSCOPE_BINARY, "profile", "-n", "run",
                                                 "-b", "40", "--dry-run", "--", "./app"),
                                           NULL);
    assert_contains(result.out, "pmc: TCC_READ_sum\n");
}

static void finished_passes_outlive_a_failure(void **state)
{
    (void)state;
    prepare();
    write_stand_in("flaky", "echo >> runs; [ $(wc -l < runs) -lt 3 ] || exit 7\n");
    const struct result result = v3("--", "./flaky");
    assert_int_equal(result.status, 7);
    assert_contains(result.err, "pass 3 of ");
    assert_contains(result.err, "kept 2 finished passes");
    assert_int_equal(count_lines(read_whole_file("runs")), 3);
    const struct result opened = assert_succeeds(gpuscope(WORKLOAD, "--view", "counters"));
    assert_contains(opened.out, "SQ_LEVEL_WAVES");
    assert_contains(opened.err, "is missing");

    /* The collector ends well, and yet no further pass may start. */
    write_stand_in("bin/rocprofv3", "trap 'exit 0' TERM; echo >> starts; kill -TERM $PPID\n"
                                    "for i in $(seq 200); do sleep 0.05; done\n");
    assert_int_equal(v3("-p", "other", "--", "./app").status, 143);
    assert_int_equal(count_lines(read_whole_file("starts")), 1);
    assert_int_equal(count_entries("other"), 0);
}

static void a_workload_is_replaced_only_when_asked(void **state)
{
    (void)state;
    prepare();
    write_paper_workload("out");
    write_file("out/notes.txt", "mine");
    assert_refused(v3("-p", "out", "-b", "17.1.2", "--", "./app"), 1, "add --overwrite");
    write_file("silent", "");
    assert_refused(v3("-q", "-p", "out", "-b", "17.1.2", "--overwrite", "--", "./app"), 1,
                   "rocprofv3 measured no kernel");
    assert_string_equal(read_whole_file("out/pmc_perf.csv"), PAPER_WORKLOAD);
    assert_int_equal(count_entries("out"), 4);
    unlink("silent");
    assert_succeeds(v3("-p", "out", "-b", "17.1.2", "--overwrite", "--", "./app"));
    assert_false(exists("out/SQ_LEVEL_WAVES.csv"));
    assert_string_equal(read_whole_file("out/notes.txt"), "mine");

    const struct result nested = v3("-p", "busy", "-b", "17.1.2", "--", GPUSCOPE_BINARY, "profile", "--backend",
                                    "rocprofv3", "-n", "run", "-p", "busy", "--overwrite", "--", "./app");
    assert_contains(nested.err, "another gpuscope is collecting into busy");
}

static void several_processes_are_stacked(void **state)
{
    (void)state;
    prepare();
    write_file("more_pids", "78");
    assert_succeeds(v3("-b", "17.1", "--", "./app"));
    assert_string_equal(column_of(analyze_csv(WORKLOAD, "--view", "dispatches"), "id"), "0 1 2 3 4 5");
}

static void roofs_come_from_the_benchmark(void **state)
{
    (void)state;
    prepare();
    write_stand_in("rocm/bin/roofline-paper",
                   "[ \"$1 $3 $4\" = '-o -d 0' ] || refuse options\n"
                   "printf 'device,HBMBw,FP32Flops\\n0,1234,5678\\n' > \"$2\"\n[ ! -e broken ]\n");
    const struct result result = assert_succeeds(v3("--roof-only", "-R", "FP32", "-m", "HBM", "--sort", "dispatches",
                                                    "--kernel-names", "--open", "--", "./app"));
    assert_contains(result.out, "relu");
    assert_string_equal(column_of(analyze_csv(WORKLOAD, "--view", "roofline", "-R", "fp32", "-m", "dram"), "peak_gbps"),
                        "1234 1234");
    assert_succeeds(v3("-p", "skipped", "--roof-only", "--no-roof", "--", "./app"));
    assert_false(exists("skipped/roofline.csv"));
    write_file("broken", "");
    assert_contains(assert_succeeds(v3("-p", "failed", "--roof-only", "--", "./app")).err, "the roofs will be nominal");
    assert_false(exists("failed/roofline.csv"));
    assert_refused(v3("--device", "1", "--", "./app"), 1, "rocminfo lists 1 GPU, so there is no GPU 1");
}

static void sampling_and_tracing_are_runs_of_their_own(void **state)
{
    (void)state;
    prepare();
    assert_succeeds(v3("-b", "21", "--", "./app"));
    assert_contains(
        read_whole_file("calls.log"),
        "--output-format csv json -o ps_file --pc-sampling-beta-enabled "
        "--pc-sampling-method stochastic --pc-sampling-unit cycles --pc-sampling-interval 1048576 -- ./app");
    assert_contains(assert_succeeds(gpuscope("analyze", WORKLOAD, "-b", "21")).out, "relu.hip:7");
    assert_contains(
        v3("--dry-run", "--pc-sampling-method", "host_trap", "--pc-sampling-interval", "50", "--", "./app").out,
        "host_trap --pc-sampling-unit time --pc-sampling-interval 50 ");
    assert_refused(v3("--pc-sampling-interval", "1000", "--", "./app"), 1, "power of two");

    const struct result traced =
        assert_succeeds(v3("-p", "out", "-b", "17.1.2", "--hip-trace", "--kokkos-trace", "--open", "--", "./app"));
    assert_contains(read_whole_file("calls.log"), "--hip-trace --kokkos-trace --kernel-rename=false -- ./app");
    assert_contains(traced.err, "gpuscope out/api_trace --counters out\n");
    assert_contains(traced.out, "250");
}

static void raw_output_is_kept_on_request_or_in_doubt(void **state)
{
    (void)state;
    prepare();
    assert_succeeds(v3("-b", "17.1.2", "--retain-rocpd-output", "--", "./app"));
    assert_contains(read_whole_file("calls.log"), "--output-format rocpd");
    assert_int_equal(count_entries(WORKLOAD "/rocprof_output/pmc_perf_0/pmc_1/host"), 1);
    write_stand_in("bin/rocprofv3", "echo 'a format to come' > \"$3/7_counter_collection.csv\"\n");
    const struct result unread = v3("-p", "out", "-b", "17.1.2", "--", "./app");
    assert_int_equal(unread.status, 1);
    assert_contains(unread.err, "what the failed pass wrote is in out/rocprof_output");
    assert_true(exists("out/rocprof_output/pmc_perf_0/7_counter_collection.csv"));
    assert_refused(v3("--retain-rocpd-output", "--format-rocprof-output", "csv", "--", "./app"), 2,
                   "does not work with");
}

static void nodes_share_the_passes(void **state)
{
    (void)state;
    prepare();
    struct utsname host;
    assert_int_equal(uname(&host), 0);
    assert_succeeds(v3("-p", "all", "-b", "2", "--spatial-multiplexing", "0", "2", "2", "--", "./app"));
    assert_int_equal(rename(formatted("all/%s", host.nodename), "all/first-node"), 0);
    assert_contains(read_whole_file("all/first-node/perfmon/pmc_perf_node_0_0.txt"), ":device=1");
    const struct result result = v3("-p", "all", "-b", "2", "--spatial-multiplexing", "1", "2", "2", "--", "./app");
    assert_contains(result.err, "gpuscope all --spatial-multiplexing\n");
    assert_succeeds(v3("-p", "one", "-b", "2", "--", "./app"));
    const char *shared = analyze_csv("all", "--spatial-multiplexing", "--view", "counters");
    assert_string_equal(column_of(shared, "counter"), column_of(analyze_csv("one", "--view", "counters"), "counter"));
    assert_refused(v3("--spatial-multiplexing", "2", "2", "1", "--", "./app"), 2, "index from 0");
    assert_refused(v3("-b", "17.1.2", "--spatial-multiplexing", "1", "2", "1", "--", "./app"), 1, "nothing to count");
}

static void the_library_is_told_through_variables(void **state)
{
    (void)state;
    prepare();
    write_file("lib/librocprofiler-sdk.so", ""); /* the loader complains of it, and goes on */
    write_stand_in(
        "loaded",
        ". ./measure.sh\n[ \"$ROCPROF_COUNTER_COLLECTION $ROCPROF_OUTPUT_FORMAT\" = '1 csv' ] || refuse switches\n"
        "case $LD_PRELOAD in *\"$ROCP_TOOL_LIBRARIES:\"*/lib/librocprofiler-sdk.so) ;; *) refuse preload ;; esac\n"
        "[ \"$ROCPROF_KERNEL_FILTER_RANGE\" = '[1-3]' ] || refuse range\nmkdir \"$ROCPROF_OUTPUT_PATH\"\n"
        "measure long ${ROCPROF_COUNTERS#pmc:} > \"$ROCPROF_OUTPUT_PATH/7_counter_collection.csv\"\n");
    assert_succeeds(profile("-n", "run", "--rocprofiler-sdk-library-path", "lib/librocprofiler-sdk.so", "-b", "17.1.2",
                            "-d", "0:3", "--", "./loaded"));
    assert_string_equal(column_of(analyze_csv(WORKLOAD, "-b", "17.1.2"), "value"), "75");
    const char *commands = assert_succeeds(profile("-n", "run", "--backend", "lib/librocprofiler-sdk.so", "-b",
                                                   "17.1.2", "--hip-trace", "--dry-run", "--", "./loaded"))
                               .out;
    const char *markers = strstr(commands, "/lib/librocprofiler-sdk-roctx.so ");
    assert_true(markers && markers > strstr(commands, " ./loaded\n"));
}

/* The hint for a block without values is a command, which must collect that block. */
static void the_suggested_command_works(void **state)
{
    (void)state;
    prepare();
    assert_succeeds(v3("-b", "17.1.2", "--", "./app"));
    const char *hint =
        strstr(gpuscope("analyze", WORKLOAD, "-b", "branch", "--output-format", "csv").err, "gpuscope profile");
    assert_non_null(hint);
    assert_string_equal(hint, "gpuscope profile -n NAME -b branch -k gemm -- PROGRAM\n");
    setenv("ROCPROF", "rocprofv3", 1);
    assert_int_equal(symlink(GPUSCOPE_BINARY, "bin/gpuscope") + symlink("../app", "bin/PROGRAM"), 0);
    assert_succeeds(run_words(WORDS("sh", "-c", hint), NULL));
    assert_contains(analyze_csv("workloads/NAME", "-b", "branch"), "Branch");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_full_run_gives_the_metrics),
        SANDBOXED(only_the_chosen_counters_are_collected),
        SANDBOXED(the_counters_suit_the_gpu),
        SANDBOXED(a_users_metric_brings_its_counters),
        SANDBOXED(a_users_symbol_leaves_the_metrics_above_it_alone),
        SANDBOXED(panels_and_amd_smi_are_heard),
        SANDBOXED(the_older_collectors_get_lists_and_a_timing_pass),
        SANDBOXED(rocprofv2_is_held_to_the_filters),
        SANDBOXED(no_run_has_more_definitions_than_a_variable_holds),
        SANDBOXED(a_definition_names_only_counters_that_exist),
        SANDBOXED(an_mi100_gets_its_spellings_and_its_metrics_file),
        SANDBOXED(an_old_rocprofv3_is_asked_only_for_what_it_has),
        SANDBOXED(amd_smi_gives_the_highest_memory_clock),
        SANDBOXED(the_collector_has_the_last_word_on_xcds),
        SANDBOXED(a_symbol_is_read_once_however_often_it_is_used),
        SANDBOXED(finished_passes_outlive_a_failure),
        SANDBOXED(a_workload_is_replaced_only_when_asked),
        SANDBOXED(several_processes_are_stacked),
        SANDBOXED(roofs_come_from_the_benchmark),
        SANDBOXED(sampling_and_tracing_are_runs_of_their_own),
        SANDBOXED(raw_output_is_kept_on_request_or_in_doubt),
        SANDBOXED(nodes_share_the_passes),
        SANDBOXED(the_library_is_told_through_variables),
        SANDBOXED(the_suggested_command_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
