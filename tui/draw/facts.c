#include "draw/facts.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "os/paths.h"

enum { LONGEST_QUOTE = 40 };

void describe_verdict(const struct run *run, uint32_t kernel, struct text *out)
{
    const struct verdict *verdict = &run->categories->verdicts[kernel];
    if (!verdict->rule) {
        text_add(out, "no rule matched");
        return;
    }
    /* A long match is cut at its start, because a pattern anchored there has its significant word at the end. */
    const size_t length = MIN(verdict->match.length, LONGEST_QUOTE);
    const char *end = run->profile->kernels[kernel].name + verdict->match.start + verdict->match.length;
    text_printf(out, "%s:%u matched \"%s%.*s\"", path_base_name(verdict->rule->origin), verdict->rule->line,
                length < verdict->match.length ? "..." : "", (int)length, end - length);
}

const struct distribution *known_distribution(const struct model *model, uint32_t kernel)
{
    return model->distribution_kernel == kernel && model->distribution_run_index == model_current_run_index(model)
               ? &model->distribution
               : NULL;
}

static struct cell median_of(const struct distribution *distribution)
{
    if (distribution->middle[0] == distribution->middle[1])
        return cell_integer(distribution->middle[0]);
    return cell_ratio(distribution->middle[0] + distribution->middle[1], 2);
}

void kernel_figures(const struct app *app, uint32_t kernel, struct figure figures[KERNEL_FIGURE_COUNT])
{
    const struct tally *tally =
        &app->model.selected.selections[model_current_run_index(&app->model)]->kernels[kernel].tally;
    const struct distribution *distribution = known_distribution(&app->model, kernel);
    const struct format *format = &app->format;
    const bool has_quantiles = distribution && distribution->count > 0;
    const bool has_durations = model_current_run(&app->model)->profile->has_durations;
    const bool has_extremes = has_durations && tally_has_extremes(tally);
    const struct number_text waiting = {"..."};
    figures[FIGURE_CALLS] = (struct figure){"calls", number_count(tally->calls)};
    figures[FIGURE_MEAN] =
        (struct figure){"mean", format_time(cell_ratio(tally->total, has_durations ? tally->calls : 0), format)};
    figures[FIGURE_MEDIAN] = (struct figure){
        "median", distribution ? format_time(has_quantiles ? median_of(distribution) : ABSENT_CELL, format) : waiting};
    figures[FIGURE_P99] = (struct figure){
        "p99",
        distribution ? format_time(cell_integer(has_quantiles ? distribution->p99 : NO_VALUE), format) : waiting};
    figures[FIGURE_MIN] =
        (struct figure){"min", format_time(cell_integer(has_extremes ? tally->shortest : NO_VALUE), format)};
    figures[FIGURE_MAX] =
        (struct figure){"max", format_time(cell_integer(has_extremes ? tally->longest : NO_VALUE), format)};
}

static bool is_symbol(const char *unit)
{
    static const char *const symbols[] = {"%", "byte", "byte/s", "hz", "ns", "FLOP/s", "GB/s", "GFLOP/s", "Pct"};
    return string_index(symbols, COUNT_OF(symbols), unit) < COUNT_OF(symbols);
}

static const char *unit_of(const struct table *table, const struct reading *reading, bool is_brief)
{
    const char *unit = table->view.counters.metrics->list[reading->source].unit;
    if (strcasecmp(unit, "Pct") == 0)
        return "%";
    return !is_brief || is_symbol(unit) ? unit : "";
}

static struct number_text join_range(const struct reading *reading, const char *unit, const char *dash,
                                     const struct format *format)
{
    /* A unit with a scale prefix is printed at both ends of the range. */
    struct number_text range =
        format_measure(reading->lowest, is_symbol(unit) && strcmp(unit, "%") != 0 ? unit : "", format);
    const size_t length = strlen(range.text);
    snprintf(range.text + length, sizeof range.text - length, "%s%s", dash,
             format_measure(reading->highest, unit, format).text);
    return range;
}

struct number_text spell_range(const struct table *table, const struct reading *reading, const struct format *format)
{
    return reading->lowest < reading->highest ? join_range(reading, unit_of(table, reading, true), " to ", format)
                                              : (struct number_text){""};
}

struct number_text spell_reading(const struct table *table, const struct reading *reading, bool is_brief,
                                 const struct format *format)
{
    const char *unit = unit_of(table, reading, is_brief);
    struct number_text text;
    if (reading->text)
        snprintf(text.text, sizeof text.text, "%s", reading->text);
    else if (isnan(reading->value) && is_brief && reading->lowest >= 10 && strcmp(unit, "%") == 0)
        text = join_range(&(struct reading){.lowest = round(reading->lowest), .highest = round(reading->highest)}, unit,
                          "-", format);
    else if (isnan(reading->value))
        text = join_range(reading, unit, is_brief ? "-" : " to ", format);
    else
        text = format_measure(is_brief && reading->value >= 10 && strcmp(unit, "%") == 0 ? round(reading->value)
                                                                                         : reading->value,
                              unit, format);
    return text;
}

void describe_point_kind(const struct model *model, const struct roof_point *point, bool is_brief, struct text *out)
{
    const struct metric_set *metrics = model_current_run(model)->metrics;
    const char *work = point_data_type(metrics, point);
    if (point_is_estimated(point)) {
        text_printf(out, "%s, %sfrom shapes", work, is_brief ? "" : "estimated ");
        return;
    }
    text_printf(out, "%.*s, %s", (int)(is_brief ? strcspn(work, "_") : strlen(work)), work,
                point_level(metrics, point));
    if (point_is_above_roof(point) && is_brief)
        text_add(out, ", above");
    else if (strcmp(roofs_origin(model_current_run(model)->metrics), "nominal") == 0)
        text_add(out, is_brief ? ", nominal" : ", nominal roofs");
    if (point_is_above_roof(point) && !is_brief)
        text_add(out,
                 roofs_are_measured(model_current_run(model)->metrics) ? ", beats the benchmark" : ", above its roof");
}

void describe_baseline(const struct view *view, const struct model *model, struct text *out)
{
    if (view->baseline.kind == SCOPE_ALL || !view_takes_baseline(view))
        return;
    text_add(out, ", against ");
    baseline_describe(view->baseline, model->runs->list[0].profile, out);
}

struct number_text spell_change(const struct table *table, const struct reading *before, const struct reading *now)
{
    struct number_text text = {""};
    if (!before || !now)
        return text;
    const double delta = now->value - before->value;
    if (isnan(delta) || fabs(delta) <= fabs(before->value) / 2000)
        return text;
    const double pct = 100 * delta / fabs(before->value);
    if (strcmp(unit_of(table, now, false), "%") == 0)
        snprintf(text.text, sizeof text.text, "%+.*f pt", fabs(delta) < 9.95, delta);
    else if (before->value == 0)
        snprintf(text.text, sizeof text.text, "from 0");
    else if (pct >= 100 && before->value > 0)
        snprintf(text.text, sizeof text.text, pct < 1e6 ? "%.*fx" : "%.*ex", pct < 900, pct / 100 + 1);
    else
        snprintf(text.text, sizeof text.text, "%+.*f%%", fabs(pct) < 9.95 || (pct < -99.5 && pct > -100), pct);
    return text;
}
