/* A report with counts by instruction: what opening it costs, beside the view that uses them. */
#include <stdio.h>
#include <string.h>

#include "bench/bench.h"
#include "support/code_fixture.h"

enum { INSTRUCTIONS = 1000, LINES = 200, HOT_LINE = 7 };

static bool generate(const char *path, size_t launches, struct error *err)
{
    struct written_instruction list[INSTRUCTIONS];
    for (uint64_t i = 0; i < INSTRUCTIONS; i++)
        list[i] = (struct written_instruction){
            1 + i % LINES, i % 3 * 40, 1 + i % LINES == HOT_LINE ? 1000 : i % 2, 0, i % 4 == 0, 64, 0};
    struct text bytes = {0};
    put_code_report(&(struct written_code){list, INSTRUCTIONS, .has_text = false}, launches, &bytes);
    FILE *file = bytes.failed ? NULL : fopen(path, "wb");
    const bool is_written = file && fwrite(bytes.data, 1, bytes.length, file) == bytes.length;
    text_free(&bytes);
    return (file && fclose(file) == 0 && is_written) || error_set(err, "cannot write %s", path);
}

static bool time_view(const struct bench *bench, const char *path, const char *view, const char *wanted,
                      struct error *err)
{
    int64_t times[MAX_REPEATS];
    int64_t peak = 0;
    for (int repeat = 0; repeat < bench->repeats; repeat++) {
        struct outcome outcome = process_run(
            WORDS(GPUSCOPE_BINARY, "analyze", path, "--no-cache", "--view", view, "--output-format", "csv"), NULL);
        const bool is_right = outcome.status == 0 && strstr(text_string(&outcome.out), wanted);
        times[repeat] = outcome.wall_ns;
        peak = outcome.peak_bytes;
        outcome_free(&outcome);
        if (!is_right)
            return error_set(err, "the %s view of %s lacks \"%s\"", view, path, wanted);
    }
    printf("  --view %-27s %8.1f ms %6.0f MB\n", view, median_ms(times, bench->repeats), (double)peak / 1e6);
    return true;
}

bool bench_source(const struct bench *bench, struct error *err)
{
    const char *path = "source.ncu-rep";
    const int64_t launches = MAX(bench->dispatches / 20000, 2);
    char hottest[64];
    snprintf(hottest, sizeof hottest, "\n/work/gemm.cu,%d,gemm(),%lld,", HOT_LINE,
             (long long)launches * 1000 * (INSTRUCTIONS / LINES));
    printf("\n%s launches with counts at %d instructions\n", number_count(launches).text, INSTRUCTIONS);
    const bool ok = generate(path, (size_t)launches, err) && time_view(bench, path, "kernels", "gemm", err) &&
                    time_view(bench, path, "source", hottest, err);
    remove(path);
    return ok;
}
