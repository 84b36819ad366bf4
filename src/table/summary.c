#include "table/summary.h"

#include "host/lost_launches.h"

void table_summarise(const struct table *table, const struct format *format, struct text *out)
{
    const struct view_type *type = table->view.type;
    if (table->comparison && type->comparing.summarise)
        type->comparing.summarise(table, format, out);
    if (table->comparison)
        return;
    if (type->traits & VIEW_NEEDS_STARTS && !table->selection->profile->has_starts)
        text_add(out, "This profile has no start times, which this view needs.\n");
    else if (type->summarise)
        type->summarise(table, format, out);
}

void table_explain(const struct table *table, enum medium medium, struct text *out)
{
    if (table->view.type->explain)
        table->view.type->explain(table, medium, out);
}

static int64_t count_empty_steps(const struct launch_contexts *contexts)
{
    int64_t count = 0;
    for (uint32_t step = 0; step < contexts->step_count; step++)
        count += contexts->steps[step].first_start > contexts->steps[step].last_end;
    return count;
}

static void warn_of_steps(const struct table *table, struct text *out)
{
    const struct step_census *steps = &table->selection->steps;
    const char *run = table->view.is_compared ? table->selection->profile->title : "";
    const char *colon = *run ? ": " : "";
    if (steps->count == 0)
        text_printf(out, "%s%sno step is selected, so nothing is divided by their number\n", run, colon);
    if (steps->partial > 0)
        text_printf(out, "%s%sthe time window cuts %s of %s step%s, so sums per step are of partial steps\n", run,
                    colon, number_count(steps->partial).text, number_count(steps->count).text,
                    steps->count == 1 ? "" : "s");
    if (steps->outside_calls > 0)
        text_printf(out, "%s%ssums per step leave out %s dispatch%s in no step, busy for %s\n", run, colon,
                    number_count(steps->outside_calls).text, steps->outside_calls == 1 ? "" : "es",
                    format_time(cell_integer(steps->outside_busy),
                                &(struct format){.unit = TIME_AUTO, .decimals = ALL_DECIMALS})
                        .text);
}

static void warn_of_lost_work(const struct table *table, const struct launch_contexts *contexts, struct text *out)
{
    const int64_t empty = count_empty_steps(contexts);
    if (empty > 0 && (table->view.type->traits & VIEW_IS_BY_STEP || table->selection->filter.keeps_to_steps))
        text_printf(out, "%s of %s steps have launches and no recorded work\n", number_count(empty).text,
                    number_count(contexts->step_count).text);
    /* A reader that had the calls in hand has said so already. */
    else if (lost_launches_matter(contexts->lost_weight, contexts->launch_calls) &&
             notes_worst(&table->selection->profile->notes) < NOTE_LOST_WORK)
        text_printf(out, "%s launch%s no recorded work, so the GPU was busier than it seems\n",
                    number_count((int64_t)contexts->lost_launches.count).text,
                    contexts->lost_launches.count == 1 ? " has" : "es have");
}

/* The table of steps says so in its rows, though not of which run. */
static void warn_of_inferred_steps(const struct table *table, struct text *out)
{
    const struct filter *filter = &table->selection->filter;
    const char *run = table->view.is_compared ? table->selection->profile->title : "";
    const bool uses_steps = filter->keeps_to_steps || filter->values[FILTER_STEPS];
    if (table->view.type->traits & VIEW_IS_BY_STEP ? table->view.is_compared : uses_steps)
        text_printf(out, "%s%sthe steps are inferred from the repeats of the kernels, and may be layers\n", run,
                    *run ? ": " : "");
}

void table_warn(const struct table *table, struct text *out)
{
    const struct launch_contexts *contexts = profile_known_contexts(table->selection->profile);
    if (contexts)
        warn_of_lost_work(table, contexts, out);
    if (contexts && contexts->steps_are_inferred)
        warn_of_inferred_steps(table, out);
    if (table->view.type->warn)
        table->view.type->warn(table, out);
    if (table->contexts && table->contexts->broken > 0)
        text_printf(out, "left out %s rows of calls or ranges that are cut short or malformed\n",
                    number_count((int64_t)table->contexts->broken).text);
    if (table->selection->filter.keeps_to_steps)
        warn_of_steps(table, out);
}
