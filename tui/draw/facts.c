#include "draw/facts.h"

#include "base/paths.h"

enum { LONGEST_QUOTE = 40 };

void describe_verdict(const struct model *model, uint32_t kernel, struct text *out)
{
    const struct verdict *verdict = &model->workload->categories->verdicts[kernel];
    if (!verdict->rule) {
        text_add(out, "no rule matched");
        return;
    }
    /* A pattern that is anchored at the start of the name has its telling word at the end. */
    const size_t length = MIN(verdict->match.length, LONGEST_QUOTE);
    const char *end = model->workload->profile->kernels[kernel].name + verdict->match.start + verdict->match.length;
    text_printf(out, "%s:%u matched \"%s%.*s\"", path_base_name(verdict->rule->origin), verdict->rule->line,
                length < verdict->match.length ? "..." : "", (int)length, end - length);
}

const struct distribution *known_distribution(const struct model *model, uint32_t kernel)
{
    return model->distribution_kernel == kernel ? &model->distribution : NULL;
}

static struct cell median_of(const struct distribution *distribution)
{
    if (distribution->middle[0] == distribution->middle[1])
        return cell_integer(distribution->middle[0]);
    return cell_ratio(distribution->middle[0] + distribution->middle[1], 2);
}

void kernel_figures(const struct app *app, uint32_t kernel, struct figure figures[KERNEL_FIGURE_COUNT])
{
    const struct tally *tally = &app->model.selection->kernels[kernel].tally;
    const struct distribution *distribution = known_distribution(&app->model, kernel);
    const struct format *format = &app->format;
    const bool has_quantiles = distribution && distribution->count > 0;
    const bool has_extremes = tally_has_extremes(tally);
    const struct number_text waiting = {"..."};
    figures[FIGURE_CALLS] = (struct figure){"calls", number_count(tally->calls)};
    figures[FIGURE_MEAN] = (struct figure){"mean", format_time(cell_ratio(tally->total, tally->calls), format)};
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
