#include "views/step_summary.h"

#include <stdlib.h>

#include "base/quantile.h"
#include "views/launches.h"

enum { WIDEST_CHART = 40, CHART_LEVELS = 8 };

/* The wall time of a step with an open end lacks the pause after it, so it would pass for the fastest. */
static bool is_timed(const struct launch_contexts *contexts, const struct step_sums *sums, uint32_t step)
{
    return sums[step].calls > 0 && !contexts->steps[step].has_open_end;
}

static struct number_text time_text(double time, const struct format *format)
{
    return format_time(cell_real(time), format);
}

/* Reorders the times. */
static void add_spread(const char *subject, double *walls, size_t count, const struct format *format, struct text *out)
{
    text_printf(out, "%s: median %s of %s", subject, time_text(quantile_of(walls, count, 0.5), format).text,
                number_count((int64_t)count).text);
    if (count > 1)
        text_printf(out, ", from %s to %s", time_text(select_rank(walls, count, 0), format).text,
                    time_text(select_rank(walls, count, count - 1), format).text);
    text_add(out, ".\n");
}

/* The bars start at 0, so that a small jitter looks small. One that stands for several steps shows the longest.
 * The first `warm_ups` steps would flatten the rest, so they are cut off at the top. */
static void add_chart(const double *walls, size_t count, size_t warm_ups, const struct format *format, struct text *out)
{
    static const char *const blocks[CHART_LEVELS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const letters[CHART_LEVELS] = {"_", ".", ":", "-", "=", "+", "*", "#"};
    const size_t each = (count + WIDEST_CHART - 1) / WIDEST_CHART;
    double longest = 1;
    for (size_t i = 0; i < count; i++)
        longest = fmax(longest, i < warm_ups && warm_ups < count ? 0 : walls[i]);
    longest *= warm_ups > 0 && warm_ups < count ? CHART_LEVELS / (CHART_LEVELS - 1.0) : 1;
    text_add(out, "By step: ");
    for (size_t first = 0; first < count; first += each) {
        double wall = 0;
        for (size_t i = first; i < MIN(first + each, count); i++)
            wall = fmax(wall, walls[i]);
        const long level = MAX(lround(fmin(wall / longest, 1) * CHART_LEVELS), 1) - 1;
        text_add(out, format->ascii ? letters[level] : blocks[level]);
    }
    if (each > 1)
        text_printf(out, " (the longest of each %s)", number_count((int64_t)each).text);
    text_add_char(out, '\n');
}

/* A median over prefill and decode steps would describe neither, so each phase gets its own. */
static void add_walls(const struct launch_contexts *contexts, const struct step_sums *sums,
                      const enum step_verdict *verdicts, const struct format *format, struct text *out)
{
    static const struct {
        enum phase phase;
        const char *subject;
    } lines[] = {{PHASE_UNATTRIBUTED, "Wall time"},
                 {PHASE_PREFILL, "Wall time in prefill"},
                 {PHASE_DECODE, "Wall time in decode"},
                 {PHASE_MIXED, "Wall time in mixed steps"}};
    double *walls = array_new(contexts->step_count, sizeof *walls);
    out->failed |= !walls;
    for (size_t line = 0; walls && line < COUNT_OF(lines); line++) {
        size_t count = 0;
        for (uint32_t step = 0; step < contexts->step_count; step++) {
            if (is_timed(contexts, sums, step) && step_phase(contexts, step) == lines[line].phase)
                walls[count++] = (double)sums[step].wall;
        }
        if (count > 0)
            add_spread(lines[line].subject, walls, count, format, out);
    }
    size_t count = 0;
    size_t warm_ups = 0;
    for (uint32_t step = 0; walls && step < contexts->step_count; step++) {
        if (!is_timed(contexts, sums, step))
            continue;
        warm_ups += warm_ups == count && verdicts[step] == STEP_WARM_UP;
        walls[count++] = (double)sums[step].wall;
    }
    if (count > 1)
        add_chart(walls, count, warm_ups, format, out);
    free(walls);
}

/* A step's span can be all busy while its GPU waits for most of the step. */
static void explain_sums(const struct table *table, const struct step_sums *sums, struct text *out)
{
    double room = 0;
    double span = 0;
    bool is_added = false;
    for (uint32_t step = 0; step < table->contexts->step_count; step++) {
        if (sums[step].calls == 0 || sums[step].room == NO_VALUE)
            continue;
        room += (double)sums[step].room;
        span += (double)sums[step].span;
        is_added |= sums[step].room > sums[step].wall;
    }
    if (is_added)
        text_add(out, "Wall is that of the slowest GPU. The other times are added over the GPUs.\n");
    if (!(span < 0.9 * room) || filter_splits_steps(&table->selection->filter))
        return;
    text_printf(out,
                "Span, Idle and Busy%% leave out the time between the steps' work, which is %.0f%% of the wall time.\n",
                100 - 100 * span / room);
    if (table->contexts->launched_count < profile_of(table)->dispatch_count)
        text_add(out, "The GPU may spend that time on work that was launched before the recording began.\n");
}

void summarise_steps(const struct table *table, const struct step_sums *sums, const enum step_verdict *verdicts,
                     const struct format *format, struct text *out)
{
    const struct launch_contexts *contexts = table->contexts;
    if (contexts->steps_are_inferred)
        text_printf(out, "No step is marked. These %s repeats are inferred, and may be layers.\n",
                    number_count(contexts->step_count).text);
    else
        summarise_launches(table, format, out);
    add_walls(contexts, sums, verdicts, format, out);
    explain_sums(table, sums, out);
}
