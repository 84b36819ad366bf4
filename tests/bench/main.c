#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/list.h"
#include "base/number.h"
#include "base/text.h"
#include "bench/bench.h"
#include "os/parallel.h"
#include "os/paths.h"
#include "os/temporary.h"
#include "read/cache_folder.h"

#define PARTS "light heavy ncu nsys amd torch ranges ranks keys open filters"

static const char usage[] =
    "bench [--dispatches N] [--repeats N] [--nsys PROGRAM] [--ncu PROGRAM] [--small FILE]\n"
    "      [--only PART | --scale] [FILE]\n"
    "Times gpuscope on an export, a report or a .json.gz, beside `nsys stats` or `ncu "
    "--import` if named. Without a file: on\n"
    "generated exports with light and heavy overlap (N = 10,000,000, about 1 GB in TMPDIR), a\n"
    "generated report of N / 100 launches and an AMD workload of N / 1000 dispatches,\n"
    "a report of N / 20,000 launches with counts by instruction,\n"
    "a PyTorch trace of 52 N bytes, and an export of N / 10 kernels in N / 2 ranges.\n"
    "Every key is pressed in every view on exports of N / 10 dispatches, with 500 and N / 50 names.\n"
    "--small: the export that a second open is held against, in place of a generated one.\n"
    "--only: one of " PARTS ".\n"
    "  open, filters, ranges and keys are the parts of an export; the first two are of the heavy one unless FILE is "
    "given.\n"
    "--scale: on exports of N and 10 N dispatches only.\n";

static int compare_times(const void *first, const void *second)
{
    const int64_t a = *(const int64_t *)first;
    const int64_t b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

double median_ms(int64_t *times_ns, int count)
{
    qsort(times_ns, (size_t)count, sizeof *times_ns, compare_times);
    const int64_t middle_two = times_ns[(count - 1) / 2] + times_ns[count / 2];
    return (double)middle_two / 2e6;
}

static bool skips(const struct bench *bench, const char *part)
{
    return bench->only && strcmp(bench->only, part) != 0;
}

/* A part that names the whole input has all of these. */
static bool skips_of_export(const struct bench *bench, const char *part)
{
    return skips(bench, part) && skips(bench, "light") && skips(bench, "heavy");
}

static bool bench_file(const struct bench *bench, const char *title, const char *path, struct error *err)
{
    printf("\n%s\n", title);
    /* Only exports are timed with the cache. */
    unsetenv("GPUSCOPE_CACHE_SIZE");
    if (strstr(path, ".ncu-rep") || strstr(path, ".json"))
        setenv("GPUSCOPE_CACHE_SIZE", "0", 1);
    if (strstr(path, ".ncu-rep"))
        return bench_first_screen(bench, path, err);
    if (strstr(path, ".nsys-rep"))
        return bench_nsys_report(bench, path, err);
    if (strstr(path, ".json"))
        return bench_torch(bench, path, err);
    return (skips_of_export(bench, "open") || bench_loading(bench, path, err)) &&
           (skips_of_export(bench, "filters") ||
            (bench_keystrokes(bench, path, err) && bench_timeline(bench, path, err))) &&
           (skips_of_export(bench, "ranges") || bench_ranges(bench, path, err));
}

static bool bench_export(const struct bench *bench, enum workload_shape shape, struct error *err)
{
    const char *path = "generated.sqlite";
    const bool ok = generate_export(path, shape, bench->dispatches, err) &&
                    bench_file(bench, shape == SHAPE_LIGHT ? "Light overlap" : "Heavy overlap", path, err);
    remove(path);
    return ok;
}

static bool bench_launches(const struct bench *bench, struct error *err)
{
    const char *path = "generated.ncu-rep";
    printf("\n%s launches of 200 counters\n", number_count(bench->dispatches / 100).text);
    const bool ok = generate_report(path, bench->dispatches / 100, err) &&
                    bench_first_screen(&(struct bench){.repeats = bench->repeats}, path, err) &&
                    bench_blocks(bench, path, err);
    remove(path);
    return ok;
}

static bool bench_generated(const struct bench *bench, struct error *err)
{
    return (skips(bench, "light") || bench_export(bench, SHAPE_LIGHT, err)) &&
           ((skips(bench, "heavy") && skips(bench, "open") && skips(bench, "filters")) ||
            bench_export(bench, SHAPE_HEAVY, err)) &&
           (skips(bench, "ncu") || (bench_launches(bench, err) && bench_source(bench, err))) &&
           (skips(bench, "nsys") || bench_nsys_reports(bench, err)) &&
           (skips(bench, "amd") || bench_workload(bench, bench->dispatches / 1000, err)) &&
           (skips(bench, "torch") || bench_torch(bench, NULL, err)) &&
           (skips(bench, "ranges") || (bench_ranges(bench, NULL, err) && bench_attribution(bench, err))) &&
           (skips(bench, "ranks") || bench_ranks(bench, err)) &&
           (skips(bench, "keys") || bench_every_key(bench, NULL, err));
}

static bool bench_given(const struct bench *bench, const char *title, const char *path, struct error *err)
{
    return bench_file(bench, title, path, err) &&
           (skips(bench, "keys") || !string_ends_with(path, ".sqlite") || bench_every_key(bench, path, err));
}

/* The same work at ten times the size. */
static bool bench_scale(const struct bench *bench, struct error *err)
{
    const char *path = "generated.sqlite";
    bool ok = true;
    for (int64_t dispatches = bench->dispatches; ok && dispatches <= bench->dispatches * 10; dispatches *= 10) {
        printf("\nHeavy overlap, %s dispatches\n", number_count(dispatches).text);
        ok = generate_export(path, SHAPE_HEAVY, dispatches, err) && bench_loading(bench, path, err) &&
             bench_keystrokes(bench, path, err);
        remove(path);
    }
    return ok;
}

static bool parse_arguments(int argc, char **argv, struct bench *bench)
{
    static const struct option options[] = {
        {"dispatches", required_argument, NULL, 'd'},
        {"repeats", required_argument, NULL, 'r'},
        {"nsys", required_argument, NULL, 'n'},
        {"ncu", required_argument, NULL, 'c'},
        {"only", required_argument, NULL, 'o'},
        {"small", required_argument, NULL, 'm'},
        {"scale", no_argument, NULL, 's'},
        {0},
    };
    int64_t repeats = 9;
    for (int option = 0; (option = getopt_long(argc, argv, ":", options, NULL)) != -1;) {
        if (option == 's')
            bench->scales = true;
        else if (option == 'o' && list_has(PARTS, " ", optarg, strlen(optarg)))
            bench->only = optarg;
        else if (option == 'm' && !bench->small && (bench->small = realpath(optarg, NULL)))
            continue;
        else if (option == 'n')
            bench->nsys = optarg;
        else if (option == 'c')
            bench->ncu = optarg;
        else if ((option != 'd' && option != 'r') ||
                 !number_parse_integer(optarg, option == 'd' ? &bench->dispatches : &repeats))
            return false;
    }
    bench->repeats = (int)MIN(MAX(repeats, 1), MAX_REPEATS);
    return argc - optind <= 1;
}

int main(int argc, char **argv)
{
    struct bench bench = {.dispatches = 10000000};
    if (!parse_arguments(argc, argv, &bench)) {
        fputs(usage, stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    setenv("TERM", "xterm-256color", 1);
    setenv("LC_ALL", "C.UTF-8", 1);
    char *given = optind < argc ? realpath(argv[optind], NULL) : NULL;
    char *folder = temporary_folder_make(NULL);
    struct error err;
    bool ok = (given || optind == argc || error_set(&err, "%s: no such file", argv[optind])) &&
              ((folder && chdir(folder) == 0) || error_set(&err, "cannot make a temporary folder"));
    if (ok) {
        printf("%zu cores, median of %d\n", parallel_workers(SIZE_MAX), bench.repeats);
        setenv("XDG_CACHE_HOME", folder, 1);
        if (given)
            ok = bench_given(&bench, argv[optind], given, &err);
        else
            ok = bench.scales ? bench_scale(&bench, &err) : bench_generated(&bench, &err);
        path_remove_flat_folder("gpuscope/" CACHED_PROFILES);
        rmdir("gpuscope");
        temporary_folder_remove(folder);
    }
    if (!ok)
        fprintf(stderr, "bench: %s\n", err.message);
    free(folder);
    free(given);
    free(bench.small);
    return !ok;
}
