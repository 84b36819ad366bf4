/* A workload of rocprof-compute with every counter that the built-in metrics use, filled up to a real file's width. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/random.h"
#include "bench/bench.h"
#include "metrics/definitions.h"
#include "metrics/expression.h"
#include "support/process.h"

enum { COLUMNS = 940 };

static const char *const level_files[] = {"SQ_LEVEL_WAVES",     "SQ_IFETCH_LEVEL",    "SQ_INST_LEVEL_LDS",
                                          "SQ_INST_LEVEL_SMEM", "SQ_INST_LEVEL_VMEM", NULL};

static bool list_counters(struct interner *names, struct error *err)
{
    struct definitions definitions;
    bool ok = definitions_load(&definitions, FOR_ANY_USE, err);
    uint32_t id = 0;
    for (const struct definition *definition = definitions.list;
         ok && definition < definitions.list + definitions.count; definition++) {
        for (size_t key = 0; ok && definition->vendor == VENDOR_AMD && key < FORMULA_KEY_COUNT; key++) {
            struct expression expression = {0};
            ok = !definition->formulas[key][0] || expression_compile(&expression, definition->formulas[key][0], err);
            for (uint32_t i = 0; ok && i < expression.names.count; i++) {
                const char *name = interner_key(&expression.names, i);
                if (strchr("STG", name[0]) && name[1] >= 'A' && name[1] <= 'Z' && strchr(name, '_'))
                    interner_add(names, name, strlen(name), &id);
            }
            expression_free(&expression);
        }
    }
    for (int channel = 0; ok && names->count < COLUMNS; channel++) {
        char name[32];
        ok = interner_add(names, name,
                          (size_t)snprintf(name, sizeof name, "TCC_OTHER%d[%d]", channel / 16, channel % 16), &id) ||
             error_no_memory(err);
    }
    definitions_free(&definitions);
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
    const char *counters[COLUMNS];
    bool ok = list_counters(&names, err) && (mkdir(folder, 0700) == 0 || error_set(err, "cannot make %s", folder));
    for (uint32_t i = 0; ok && i < COLUMNS; i++)
        counters[i] = interner_key(&names, i);
    bool is_written = ok && write_pass(folder, "pmc_perf", counters, COLUMNS, dispatches);
    for (const char *const *level = level_files; is_written && *level; level++)
        is_written = write_pass(
            folder, *level, WORDS("SQ_ACCUM_PREV_HIRES", "SQ_IFETCH", "SQ_INSTS_LDS", "SQ_INSTS_SMEM", "SQ_INSTS_VMEM"),
            5, dispatches);
    char *path = string_printf("%s/sysinfo.csv", folder);
    FILE *file = is_written && path ? fopen(path, "we") : NULL;
    if (file)
        fputs("gpu_model,gpu_arch,cu_per_gpu,se_per_gpu,sqc_per_gpu,max_waves_per_cu,max_sclk,max_mclk\nMI300X,gfx942,"
              "304,32,160,32,2100,1300\n",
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
