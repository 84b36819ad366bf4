/* From a key sent to the real explorer until its screen has settled, beside a plain sweep for the same selection. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"
#include "query/filter_type.h"
#include "query/selection.h"
#include "runs/load.h"
#include "support/process.h"
#include "support/pty_session.h"

/* Two filters one keystroke apart. The typed one ends in `key`, and a backspace returns to the other. */
struct change {
    const char *title;
    enum filter_kind kind;
    char prompt;
    char before[256];
    char key;
};

struct plain_input {
    const struct profile *profile;
    struct categories *categories;
    int64_t *starts, *durations; /* these four are by dispatch */
    uint32_t *kernels;
    uint16_t *gpus;
};

/* What anyone would write first: one thread, one pass, the kernel table's sums. It leaves out exposed time, the GPU
 * table and the median, which the explorer works out too. Returns the busy time. */
static int64_t plain_sweep(const struct plain_input *input, const uint8_t *kernel_selected, const uint8_t *gpu_selected,
                           struct id_range ids, bool merged, struct sums *sums, int64_t *marks)
{
    const struct profile *profile = input->profile;
    const uint32_t end_row = (uint32_t)MIN(ids.last + 1, profile->dispatch_count);
    for (uint32_t row = (uint32_t)ids.first; row < end_row; row++) {
        if (!kernel_selected[input->kernels[row]] || !gpu_selected[input->gpus[row]])
            continue;
        struct sums *kernel = &sums[input->kernels[row]];
        int64_t *mark = &marks[merged ? 0 : input->gpus[row]];
        const int64_t duration = input->durations[row];
        const int64_t end = input->starts[row] + duration;
        if (end > *mark) {
            kernel->elapsed += end - MAX(input->starts[row], *mark);
            *mark = end;
        }
        kernel->tally.calls++;
        kernel->tally.total += duration;
        kernel->tally.shortest = MIN(kernel->tally.shortest, duration);
        kernel->tally.longest = MAX(kernel->tally.longest, duration);
    }
    int64_t busy = 0;
    for (uint32_t kernel = 0; kernel < profile->kernel_count; kernel++)
        busy += sums[kernel].elapsed;
    return busy;
}

struct answer {
    char headline[128]; /* as the explorer must show it */
    int64_t calls;
    int64_t sweep_ns;
};

static struct answer sweep_for(const struct plain_input *input, enum filter_kind kind, const char *value, bool merged)
{
    const struct profile *profile = input->profile;
    struct error err;
    struct filter filter = {0};
    struct id_set ids = {0};
    uint8_t *groups = array_new(profile->group_count, 1);
    uint8_t *kernels = array_new(profile->kernel_count, 1);
    uint8_t *gpus = array_new(profile->gpu_count, 1);
    struct sums *sums = array_new(profile->kernel_count, sizeof *sums);
    int64_t *marks = array_new(profile->gpu_count, sizeof *marks);
    if (!groups || !kernels || !gpus || !sums || !marks || !filter_set(&filter, kind, value, &err) ||
        !filter_groups(&filter, profile, input->categories, NULL, groups, &err) ||
        !id_set_parse(filter.values[FILTER_DISPATCHES], &ids, &err))
        harness_abort("preparing a sweep");
    for (uint32_t group = 0; group < profile->group_count; group++) {
        kernels[profile->groups[group].kernel] |= groups[group];
        gpus[profile->groups[group].gpu] |= groups[group];
    }
    struct answer answer = {.sweep_ns = -clock_now_ns()};
    const int64_t busy = plain_sweep(input, kernels, gpus, ids.ranges[0], merged, sums, marks);
    answer.sweep_ns += clock_now_ns();
    snprintf(answer.headline, sizeof answer.headline, "busy %s ns", number_count(busy).text);
    for (uint32_t kernel = 0; kernel < profile->kernel_count; kernel++)
        answer.calls += sums[kernel].tally.calls;
    free(groups);
    free(kernels);
    free(gpus);
    free(sums);
    free(marks);
    id_set_free(&ids);
    filter_free(&filter);
    return answer;
}

/* The sums are right, the median and the blocks are in, and the frame is whole: the prompt is on its last row. */
struct settled {
    const char *headline;
    char prompt[300];
};

static bool has_settled(const char *screen, const void *context)
{
    const struct settled *settled = context;
    return strstr(screen, settled->headline) && strstr(screen, settled->prompt) && !strstr(screen, " ...") &&
           !strstr(screen, "working") && (strstr(screen, "grid") || strstr(screen, "moved"));
}

static bool send_and_settle(struct pty_session *session, const char *keys, const struct answer *answer,
                            const char *typed, struct error *err)
{
    struct settled settled = {.headline = answer->headline};
    snprintf(settled.prompt, sizeof settled.prompt, ": %s ", typed);
    pty_send(session, keys);
    return pty_wait_until(session, has_settled, &settled) ||
           error_set(err, "the screen never showed \"%s\" for \"%s\"", answer->headline, typed);
}

static bool time_change(const struct bench *bench, const struct plain_input *input, struct pty_session *session,
                        const struct change *change, bool merged, struct error *err)
{
    char after[sizeof change->before + 1];
    char opening[sizeof change->before + 1];
    snprintf(after, sizeof after, "%s%c", change->before, change->key);
    snprintf(opening, sizeof opening, "%c%s", change->prompt, change->before);
    const struct answer earlier = sweep_for(input, change->kind, change->before, merged);
    if (!send_and_settle(session, opening, &earlier, change->before, err))
        return false;
    int64_t sweeps[MAX_REPEATS];
    int64_t keystrokes[MAX_REPEATS];
    struct answer answer = {0};
    for (int repeat = 0; repeat < bench->repeats; repeat++) {
        answer = sweep_for(input, change->kind, after, merged);
        sweeps[repeat] = answer.sweep_ns;
        const int64_t began = clock_now_ns();
        if (!send_and_settle(session, (const char[]){change->key, '\0'}, &answer, after, err))
            return false;
        keystrokes[repeat] = clock_now_ns() - began;
        if (!send_and_settle(session, BACKSPACE, &earlier, change->before, err))
            return false;
    }
    const double sweep = median_ms(sweeps, bench->repeats);
    const double keystroke = median_ms(keystrokes, bench->repeats);
    printf("  %-8s %-16s %5.0f%% %10.1f %12.1f %7.2f\n", merged ? "merged" : "per GPU", change->title,
           100.0 * (double)answer.calls / input->profile->dispatch_count, sweep, keystroke, keystroke / sweep);
    pty_send(session, CTRL_C);
    return pty_wait_for(session, "q quit") || error_set(err, "the prompt did not close");
}

/* Kernel ids 0-N, where N ends in a digit that the key supplies, for about that share of the dispatches. */
static struct change kernel_change(const struct plain_input *input, const char *title, int percent)
{
    const struct profile *profile = input->profile;
    int64_t *calls = array_new(profile->kernel_count, sizeof *calls);
    if (!calls)
        harness_abort("out of memory");
    for (uint32_t row = 0; row < profile->dispatch_count; row++)
        calls[profile->kernels[input->kernels[row]].id]++;
    uint32_t last = 0;
    for (int64_t sum = calls[0];
         last + 1 < profile->kernel_count && (last < 10 || sum * 100 < profile->calls * percent);)
        sum += calls[++last];
    free(calls);
    struct change change = {title, FILTER_KERNELS, '#', "", (char)('0' + last % 10)};
    snprintf(change.before, sizeof change.before, "0-%u", last / 10);
    return change;
}

static bool time_changes(const struct bench *bench, const struct plain_input *input, const char *path, bool merged,
                         struct error *err)
{
    struct change changes[] = {
        {"kernel regex", FILTER_REGEX, '/', "elementwise|n", 'o'},
        {"exclude regex", FILTER_EXCLUDE, '!', "flash|nc", 'x'},
        kernel_change(input, "few kernels", 5),
        kernel_change(input, "most kernels", 90),
        {"one GPU", FILTER_GPUS, 'g', "", '1'},
        {"dispatch range", FILTER_DISPATCHES, 'd', "", '0'},
    };
    snprintf(changes[5].before, sizeof changes[5].before, "7-%u", input->profile->dispatch_count / 11);

    struct pty_session session;
    pty_start(&session, 120, 40, WORDS(GPUSCOPE_BINARY, path, "-t", "ns", "--overlap", merged ? "merged" : "gpu"));
    bool ok = await_first_screen(&session, err);
    await_rest(&session);
    for (size_t i = 0; ok && i < COUNT_OF(changes); i++) {
        if (changes[i].kind != FILTER_GPUS || (input->profile->gpu_count > 1 && input->profile->gpus[1].number == 1))
            ok = time_change(bench, input, &session, &changes[i], merged, err);
    }
    pty_free(&session);
    return ok;
}

static bool has_changed(const char *screen, const void *before)
{
    return strcmp(screen, before) != 0;
}

/* Between the first two rows of each pane: the largest category and kernel cost the most. */
static bool time_cursor_moves(const char *path, struct error *err)
{
    enum { MOVES = 8 };
    static const char *const panes[] = {"categories", "kernels", "dispatches"};
    bool ok = true;
    for (size_t pane = 0; ok && pane < COUNT_OF(panes); pane++) {
        struct pty_session session;
        pty_start(&session, 120, 40, WORDS(GPUSCOPE_BINARY, path, "--view", panes[pane]));
        ok = await_first_screen(&session, err);
        int64_t times[MOVES];
        int64_t bytes[MOVES];
        for (int move = 0; move < MOVES; move++) {
            await_rest(&session);
            char *before = strdup(text_string(&session.screen));
            const size_t received = session.received.length;
            const int64_t began = clock_now_ns();
            pty_send(&session, move % 2 == 0 ? DOWN : UP);
            ok = ok && before && pty_wait_until(&session, has_changed, before);
            times[move] = clock_now_ns() - began;
            await_rest(&session);
            bytes[move] = (int64_t)(session.received.length - received);
            free(before);
        }
        const double median_bytes = median_ms(bytes, MOVES) * 1e6;
        printf("  cursor move, %-10s %6.1f ms %6.0f bytes, at most %lld\n", panes[pane], median_ms(times, MOVES),
               median_bytes, (long long)bytes[MOVES - 1]);
        pty_free(&session);
    }
    return ok || error_set(err, "the cursor did not move");
}

bool bench_keystrokes(const struct bench *bench, const char *path, struct error *err)
{
    struct profile *profile = NULL;
    struct rules *rules = NULL;
    struct plain_input input = {0};
    bool ok = profile_load(path, &(struct load_options){0}, &profile, err) && rules_load(DEFAULT_RULES, &rules, err) &&
              categories_new(profile, rules, NULL, &input.categories, err);
    if (ok) {
        input.profile = profile;
        input.kernels = array_new_bulk(profile->dispatch_count, sizeof *input.kernels);
        input.gpus = array_new_bulk(profile->dispatch_count, sizeof *input.gpus);
        input.starts = array_new_bulk(profile->dispatch_count, sizeof *input.starts);
        input.durations = array_new_bulk(profile->dispatch_count, sizeof *input.durations);
        ok = (input.kernels && input.gpus && input.starts && input.durations) || error_no_memory(err);
    }
    for (uint32_t row = 0; ok && row < profile->dispatch_count; row++) {
        input.starts[row] = dispatch_start(profile, row);
        input.durations[row] = dispatch_duration(profile, row);
        input.kernels[row] = profile_group_of(profile, row)->kernel;
        input.gpus[row] = (uint16_t)profile_group_of(profile, row)->gpu;
    }
    if (ok)
        printf("  %s dispatches, %u names\n  %-8s %-16s %6s %10s %12s %7s\n", number_count(profile->calls).text,
               profile->kernel_count, "overlap", "filter", "keeps", "sweep ms", "keystroke ms", "ratio");
    ok = ok && time_changes(bench, &input, path, false, err) && time_changes(bench, &input, path, true, err) &&
         time_cursor_moves(path, err);
    free(input.kernels);
    free(input.gpus);
    free(input.starts);
    free(input.durations);
    categories_free(input.categories);
    profile_free(profile);
    return ok;
}
