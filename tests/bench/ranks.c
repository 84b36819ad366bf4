/* Opening a folder of converted ranks, at two sizes that have the same number of dispatches. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/number.h"
#include "bench/bench.h"
#include "os/paths.h"
#include "support/process.h"

enum { NAMES = 100 };

static bool write_rank(int64_t dispatches, struct error *err)
{
    FILE *file = fopen("rank.csv", "w");
    if (!file)
        return error_set(err, "cannot write rank.csv");
    fputs("Start (ns),Duration (ns),GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Reg/Trd,Device,Strm,Name\n", file);
    for (long long i = 0; i < dispatches; i++)
        fprintf(file, "%lld,%lld,%lld,1,1,128,1,1,32,NVIDIA H100 (0),7,kernel_%lld\n", i * 50000,
                1000 + i * 7919 % 45000, i % NAMES + 1, i % NAMES);
    fclose(file);
    struct runtimes ignored = {0};
    const bool ok = time_process(WORDS(GPUSCOPE_BINARY, "database", "--import", "-w", "rank.csv", "--db", "rank.db"),
                                 &ignored, 0, NULL, err);
    remove("rank.csv");
    return ok;
}

static bool time_ranks(int ranks, int64_t dispatches, struct error *err)
{
    bool ok = write_rank(dispatches / ranks, err) && mkdir("ranks", 0700) == 0;
    for (int rank = 0; ok && rank < ranks; rank++) {
        char path[32];
        snprintf(path, sizeof path, "ranks/rank%d.db", rank);
        ok = link("rank.db", path) == 0 || error_set(err, "cannot make %s", path);
    }
    struct text sums = {0};
    printf("  %5d ranks", ranks);
    empty_cache();
    for (int open = 0; ok && open < 2; open++) {
        struct runtimes timing = {0};
        ok = time_process(WORDS(GPUSCOPE_BINARY, "analyze", "ranks", "--output-format", "csv"), &timing, 0, &sums, err);
        printf("  %s %7.0f ms %4.0f bytes a dispatch", open == 0 ? "first open" : "second", median_ms(timing.times, 1),
               (double)timing.peak_bytes / (double)dispatches);
    }
    putchar('\n');
    text_free(&sums);
    path_remove_flat_folder("ranks");
    remove("rank.db");
    return ok;
}

bool bench_ranks(const struct bench *bench, struct error *err)
{
    /* 4,096 at the usual size. */
    const int ranks = (int)MAX(bench->dispatches * 4096 / 10000000, 32);
    const int64_t dispatches = (int64_t)ranks * 1250;
    printf("\n%s dispatches of %d kernels in converted ranks\n", number_count(dispatches).text, NAMES);
    unsetenv("GPUSCOPE_CACHE_SIZE");
    return time_ranks(ranks / 16, dispatches, err) && time_ranks(ranks, dispatches, err);
}
