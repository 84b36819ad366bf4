/* Counter profiles: the time to the first screen beside ncu's import, and how soon the blocks follow a key. */
#include <stdio.h>
#include <string.h>

#include "base/progress.h"
#include "base/random.h"
#include "bench/bench.h"
#include "metrics/metric_set.h"
#include "support/ncu_fixture.h"
#include "support/process.h"
#include "support/pty_session.h"

enum { COUNTERS = 200, KERNELS = 60 };

/* The counters that the metrics use, so that every pane has work to do; all of them if there is room. */
static bool choose_counters(struct interner *names, struct error *err)
{
    struct definitions definitions;
    struct metric_set *set = NULL;
    uint32_t id = 0;
    bool ok = definitions_load(&definitions, FOR_ANY_USE, err) &&
              metric_set_new(&(struct metric_context){.vendor = VENDOR_NVIDIA}, &definitions, &set, err) &&
              interner_add(names, COUNTER_DURATION, strlen(COUNTER_DURATION), &id);
    for (size_t i = 0; ok && i < set->count; i++) {
        const struct interner *used = &set->list[i].formula.names;
        for (uint32_t k = 0; ok && k < used->count && names->count < COUNTERS; k++) {
            const char *name = interner_key(used, k);
            ok = !strstr(name, "__") || strstr(name, "occupancy__") || strstr(name, "copy__") ||
                 interner_add(names, name, strlen(name), &id);
        }
    }
    while (ok && names->count < COUNTERS) {
        char name[32];
        snprintf(name, sizeof name, "filler__%u.sum", names->count);
        ok = interner_add(names, name, strlen(name), &id);
    }
    definitions_free(&definitions);
    metric_set_free(set);
    return ok;
}

/* Nine launches in ten are of one category, so that the cursor there takes in nearly everything. */
bool generate_report(const char *path, int64_t launches, struct error *err)
{
    struct interner names = {0};
    const char *strings[COUNTERS + 1] = {NULL};
    FILE *file = choose_counters(&names, err) ? fopen(path, "wb") : NULL;
    for (uint32_t i = 0; file && i < COUNTERS; i++)
        strings[i] = interner_key(&names, i);
    struct random random = {4};
    struct text bytes = {0};
    begin_report(&bytes);
    for (int64_t launch = 0; file && launch < launches; launch++) {
        const int kernel = (int)random_between(&random, 0, KERNELS - 1);
        char name[32];
        snprintf(name, sizeof name, "%s_%d", kernel < KERNELS / 10 ? "softmax" : "gemm", kernel);
        struct text result = {0};
        begin_result(&result, name, 100 + (uint64_t)kernel, 256);
        for (uint64_t counter = 0; counter < COUNTERS; counter++)
            put_metric(&result, counter, (double)random_between(&random, 100, counter == 0 ? 9000000 : 9000) / 100);
        put_block(&bytes, 1, launch == 0 ? strings : NULL, &result);
        fwrite(text_string(&bytes), 1, bytes.length, file);
        text_truncate(&bytes, 0);
    }
    text_free(&bytes);
    interner_free(&names);
    return (file && fclose(file) == 0) || error_set(err, "cannot write %s", path);
}

/* The blocks name what they describe, and are blank while they are being worked out. */
struct sight {
    const char *wanted, *gone;
};

static bool has_settled(const char *screen, const void *context)
{
    const struct sight *sight = context;
    return strstr(screen, sight->wanted) && strstr(screen, "theoretical") && strstr(screen, "\u25c9") &&
           !strstr(screen, "working") && !strstr(screen, " ...") && !(sight->gone && strstr(screen, sight->gone));
}

static bool time_key(const struct bench *bench, struct pty_session *session, const char *title,
                     const char *const keys[2], const struct sight sights[2], struct error *err)
{
    int64_t times[MAX_REPEATS];
    for (int repeat = 0; repeat < bench->repeats; repeat++) {
        for (int step = 0; step < 2; step++) {
            times[repeat] = -clock_now_ns();
            pty_send(session, keys[step]);
            if (!pty_wait_until(session, has_settled, &sights[step]))
                return error_set(err, "the blocks never showed \"%s\"", sights[step].wanted);
            times[repeat] += clock_now_ns();
        }
    }
    printf("  %-34s %8.1f ms\n", title, median_ms(times, bench->repeats));
    return true;
}

bool bench_blocks(const struct bench *bench, const char *path, struct error *err)
{
    const struct sight softmax = {"\u2500 in softmax \u2500", "\u2500 in gemm \u2500"};
    const struct sight gemm = {softmax.gone, softmax.wanted};
    struct pty_session session;
    pty_start(&session, 160, 50, WORDS(GPUSCOPE_BINARY, path));
    pty_wait_for(&session, "q quit");
    pty_send(&session, "1");
    bool ok = (pty_wait_until(&session, has_settled, &gemm) || error_set(err, "the explorer showed no blocks")) &&
              time_key(bench, &session, "cursor onto 90% of the launches", WORDS(DOWN, UP),
                       (const struct sight[]){softmax, gemm}, err);
    /* Excluding /gemm_1|gem/ leaves only softmax, and an x at the end brings most of gemm back. */
    pty_send(&session, "!gemm_1|gemx");
    ok = ok && time_key(bench, &session, "filter that keeps 82% of them", WORDS(BACKSPACE, "x"),
                        (const struct sight[]){softmax, gemm}, err);
    pty_free(&session);
    return ok;
}

bool bench_first_screen(const struct bench *bench, const char *path, struct error *err)
{
    int64_t ours[MAX_REPEATS];
    int64_t theirs[MAX_REPEATS];
    for (int repeat = 0; repeat < bench->repeats; repeat++) {
        struct pty_session session;
        ours[repeat] = -clock_now_ns();
        pty_start(&session, 160, 50, WORDS(GPUSCOPE_BINARY, path));
        const bool opened = pty_wait_for(&session, "q quit") && pty_wait_for(&session, "grid");
        ours[repeat] += clock_now_ns();
        pty_free(&session);
        struct outcome outcome =
            bench->ncu ? process_run(WORDS(bench->ncu, "--import", path, "--csv"), NULL) : (struct outcome){0};
        theirs[repeat] = outcome.wall_ns;
        outcome_free(&outcome);
        if (!opened || outcome.status != 0)
            return error_set(err, "%s did not open %s", opened ? "ncu" : "the explorer", path);
    }
    const double ours_ms = median_ms(ours, bench->repeats);
    printf("  %-34s %8.1f ms\n", "first screen, with its blocks", ours_ms);
    if (bench->ncu)
        printf("  %-34s %8.1f ms  gpuscope is %.0f times faster\n", "ncu --import --csv",
               median_ms(theirs, bench->repeats), median_ms(theirs, bench->repeats) / ours_ms);
    return true;
}
