/* A workload of rocprof-compute with every counter that the built-in metrics use on an MI300X. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/number.h"
#include "base/random.h"
#include "bench/bench.h"
#include "collect/amd/needs.h"
#include "runs/metric_loading.h"
#include "support/process.h"

enum { CHANNELS = 128, MOST_COLUMNS = 4096 };

static const char *const level_files[] = {"SQ_LEVEL_WAVES",     "SQ_IFETCH_LEVEL",    "SQ_INST_LEVEL_LDS",
                                          "SQ_INST_LEVEL_SMEM", "SQ_INST_LEVEL_VMEM", NULL};

static bool list_counters(struct interner *names, struct error *err)
{
    struct system_info system = {0};
    system_set(&system, "gpu_arch", "gfx942", FACT_RECORDED);
    system_set(&system, "total_l2_chan", number_scaled(CHANNELS, 0, 0).text, FACT_RECORDED);
    struct metric_set *set = NULL;
    bool ok = metrics_load(&(struct metric_context){.system = &system, .vendor = VENDOR_AMD}, NULL, NULL, &set, err);
    struct needs needs = {.set = set};
    for (size_t i = 0; ok && i < set->count; i++)
        ok = !set->list[i].table || needs_add(&needs, &set->list[i], &needs.shared, err);
    for (uint32_t i = 0, id = 0; ok && i < needs.shared.count; i++) {
        const char *name = interner_key(&needs.shared, i);
        if (strchr("STGC", name[0]) && name[1] >= 'A' && name[1] <= 'Z' && strchr(name, '_') &&
            names->count < MOST_COLUMNS)
            ok = interner_add(names, name, strlen(name), &id) || error_no_memory(err);
    }
    needs_free(&needs);
    metric_set_free(set);
    system_free(&system);
    return ok;
}

static bool write_pass(const char *folder, const char *stem, const char *const *counters, size_t count,
                       int64_t dispatches)
{
    char *path = string_printf("%s/%s.csv", folder, stem);
    FILE *file = path ? fopen(path, "we") : NULL;
    free(path);
    if (!file)
        return false;
    struct random random = {count};
    fputs("Dispatch_ID,Kernel_Name,GPU_ID,Grid_Size,Workgroup_Size,LDS_Per_Workgroup,Arch_VGPR,Accum_VGPR,SGPR,Start_"
          "Timestamp,End_Timestamp",
          file);
    for (size_t i = 0; i < count; i++)
        fprintf(file, ",%s", counters[i]);
    for (long long id = 0; id < dispatches; id++) {
        fprintf(file, "\n%lld,\"void %s_%lld<float>(float*, int) [clone .kd]\",2,1048576,256,0,64,0,32,%lld,%lld", id,
                id % 10 == 9 ? "softmax" : "gemm", id % 10, id * 100000 + 1, id * 100000 + 50000 + id % 977);
        for (size_t i = 0; i < count; i++)
            fprintf(file, ",%lld", (long long)random_between(&random, 1, 120000));
    }
    fputc('\n', file);
    return fclose(file) == 0;
}

static bool generate_workload(const char *folder, int64_t dispatches, struct error *err)
{
    struct interner names = {0};
    const char *counters[MOST_COLUMNS];
    bool ok = list_counters(&names, err) && (mkdir(folder, 0700) == 0 || error_set(err, "cannot make %s", folder));
    for (uint32_t i = 0; ok && i < names.count; i++)
        counters[i] = interner_key(&names, i);
    bool is_written = ok && write_pass(folder, "pmc_perf", counters, names.count, dispatches);
    for (const char *const *level = level_files; is_written && *level; level++)
        is_written = write_pass(
            folder, *level, WORDS("SQ_ACCUM_PREV_HIRES", "SQ_IFETCH", "SQ_INSTS_LDS", "SQ_INSTS_SMEM", "SQ_INSTS_VMEM"),
            5, dispatches);
    char *path = string_printf("%s/sysinfo.csv", folder);
    FILE *file = is_written && path ? fopen(path, "we") : NULL;
    if (file)
        fputs("gpu_model,gpu_arch,cu_per_gpu,se_per_gpu,sqc_per_gpu,max_waves_per_cu,max_sclk,max_mclk,num_xcd\nMI300X,"
              "gfx942,"
              "304,32,160,32,2100,1300,8\n",
              file);
    free(path);
    interner_free(&names);
    return ok && ((file && fclose(file) == 0) || error_set(err, "cannot write %s", folder));
}

static bool time_command(const struct bench *bench, const char *title, const char *const *words, const char *wanted,
                         struct error *err)
{
    int64_t times[MAX_REPEATS];
    int64_t peak = 0;
    bool ok = true;
    for (int repeat = 0; ok && repeat < bench->repeats; repeat++) {
        struct outcome outcome = process_run(words, NULL);
        times[repeat] = outcome.wall_ns;
        peak = outcome.peak_bytes;
        ok = (outcome.status == 0 && strstr(text_string(&outcome.out), wanted)) ||
             error_set(err, "%s did not print %s", words[0], wanted);
        outcome_free(&outcome);
    }
    if (ok)
        printf("  %-34s %8.1f ms  %6.1f MB\n", title, median_ms(times, bench->repeats), (double)peak / 1e6);
    return ok;
}

bool bench_workload(const struct bench *bench, int64_t dispatches, struct error *err)
{
    struct stat status = {0};
    char counted[48];
    snprintf(counted, sizeof counted, ",GFLOP/s,%lld,", (long long)dispatches);
    bool ok = generate_workload("workload", dispatches, err) && stat("workload/pmc_perf.csv", &status) == 0;
    printf("\nAn AMD workload of %lld dispatches, %.0f MB\n", (long long)dispatches, (double)status.st_size / 1e6);
    ok = ok &&
         time_command(
             bench, "awk adds up every cell",
             WORDS("awk", "-F,", "{for (i = 1; i <= NF; i++) s += $i} END {print \"sum\", s}", "workload/pmc_perf.csv"),
             "sum", err) &&
         time_command(bench, "all metrics, as CSV",
                      WORDS(GPUSCOPE_BINARY, "analyze", "workload", "--output-format", "csv"), counted, err) &&
         bench_blocks(bench, "workload", err);
    struct outcome removal = process_run(WORDS("rm", "-r", "workload"), NULL);
    outcome_free(&removal);
    return ok;
}
