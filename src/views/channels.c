/* AMD's metrics for each channel of L2, as a line of bars for each: uneven bars mean that addresses favour a few. */
#include <stdlib.h>

#include "base/utf8.h"
#include "views/readings.h"

enum { MOST_BARS = 32 };

struct result {
    struct counter_result counters;
    struct line {
        const struct reading *lowest, *highest;
        double mean;
        char bars[MOST_BARS * UTF8_MAX_BYTES + 1];
    } * lines;
    size_t count;
};

static const struct metric *metric_of(const struct table *table, const struct reading *reading)
{
    return &table->view.counters.metrics->list[reading->source];
}

/* A bar for several channels shows the one that is farthest from the mean. One that was not counted is a blank. */
static void draw_bars(const struct table *table, const struct reading *first, const struct reading *end,
                      struct line *line)
{
    const uint32_t channels = metric_of(table, end - 1)->channel + 1;
    const uint32_t per_bar = (channels + MOST_BARS - 1) / MOST_BARS;
    char *at = line->bars;
    for (uint32_t channel = 0; channel < channels; channel += per_bar) {
        double shown = NO_READING;
        for (; first < end && metric_of(table, first)->channel < channel + per_bar; first++)
            shown = fabs(shown - line->mean) >= fabs(first->value - line->mean) || isnan(first->value) ? shown
                                                                                                       : first->value;
        const double eighths = shown > 0 ? fmax(round(8 * shown / line->highest->value), 1) : 1;
        at += utf8_encode(isnan(shown) ? ' ' : utf8_column((int)eighths), at);
    }
}

static void add_line(const struct table *table, const struct reading *first, const struct reading *end)
{
    struct result *result = table->result;
    struct line line = {0};
    double count = 0;
    for (const struct reading *reading = first; reading < end; reading++) {
        if (isnan(reading->value))
            continue;
        line.lowest = line.lowest && line.lowest->value <= reading->value ? line.lowest : reading;
        line.highest = line.highest && line.highest->value >= reading->value ? line.highest : reading;
        line.mean += reading->value;
        count++;
    }
    if (!line.highest)
        return;
    line.mean /= count;
    draw_bars(table, first, end, &line);
    result->lines[result->count++] = line;
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct result *result = table->result;
    const struct readings *readings = &result->counters.readings;
    const struct reading_request request = reading_request_of(table, progress);
    if (!read_some(&request, table->view.counters.metrics, metric_is_of_channel, &result->counters.readings, err))
        return false;
    result->lines = array_new(readings->count, sizeof *result->lines);
    for (size_t first = 0, end = 0; result->lines && first < readings->count; first = end) {
        const struct definition *definition = metric_of(table, &readings->list[first])->definition;
        while (end < readings->count && metric_of(table, &readings->list[end])->definition == definition)
            end++;
        add_line(table, readings->list + first, readings->list + end);
    }
    table->row_count = result->count;
    return result->lines || error_no_memory(err);
}

static void release(void *context)
{
    struct result *result = context;
    free(result->lines);
    release_readings(&result->counters);
}

static const struct line *line_of(const struct table *table, const struct table_row *row)
{
    return &((const struct result *)table->result)->lines[row->item];
}

static struct cell table_id(const struct table *table, const struct table_row *row)
{
    return cell_text(metric_of(table, line_of(table, row)->lowest)->table->texts[KEY_ID], row->item);
}

static struct cell name(const struct table *table, const struct table_row *row)
{
    const struct definition *definition = metric_of(table, line_of(table, row)->lowest)->definition;
    return cell_of_words(definition->texts[KEY_PANE] ? definition->texts[KEY_PANE] : definition->name);
}

static struct cell bars(const struct table *table, const struct table_row *row)
{
    return cell_text(line_of(table, row)->bars, row->item);
}

static struct cell mean(const struct table *table, const struct table_row *row)
{
    return cell_real(line_of(table, row)->mean);
}

static struct cell lowest(const struct table *table, const struct table_row *row)
{
    return cell_real(line_of(table, row)->lowest->value);
}

static struct cell highest(const struct table *table, const struct table_row *row)
{
    return cell_real(line_of(table, row)->highest->value);
}

static struct cell channel_of(const struct table *table, const struct line *line, const struct reading *reading)
{
    return line->lowest->value < line->highest->value ? cell_integer(metric_of(table, reading)->channel) : ABSENT_CELL;
}

static struct cell lowest_channel(const struct table *table, const struct table_row *row)
{
    return channel_of(table, line_of(table, row), line_of(table, row)->lowest);
}

static struct cell highest_channel(const struct table *table, const struct table_row *row)
{
    return channel_of(table, line_of(table, row), line_of(table, row)->highest);
}

static struct cell unit(const struct table *table, const struct table_row *row)
{
    return cell_of_words(metric_of(table, line_of(table, row)->lowest)->unit);
}

static const char *lacks(const struct profile *profile)
{
    for (uint32_t column = 0; profile_is_of_amd(profile) && column < profile->counters.names.count; column++) {
        if (string_starts_with(counters_name(&profile->counters, column), "TCC_") &&
            string_ends_with(counters_name(&profile->counters, column), "]"))
            return NULL;
    }
    if (profile_is_of_amd(profile) && profile_is_measured(profile) && !profile_has_raw_amd_counters(profile))
        return "this database has no raw counters to draw from; -b 18 lists the channels that it stored";
    return "it has no counters for single channels of L2; on AMD's Instinct GPUs, `gpuscope profile -b 18` collects "
           "them";
}

static void summarise(const struct table *table, const struct format *format, struct text *out)
{
    (void)format;
    const struct readings *readings = table_readings(table);
    const double all = system_number(table->view.counters.metrics->context.system, "total_l2_chan");
    uint32_t counted = 0;
    for (size_t i = 0; i < readings->count; i++)
        counted = MAX(counted, metric_of(table, &readings->list[i])->channel + 1);
    if (counted > 0 && counted < all)
        text_printf(out, "Only %u of the GPU's %.0f channels were counted.\n", counted, all);
    if (table->row_count > 0)
        text_add(out, "Bars run from channel 0, and from 0 to Max. -b 18.2 and the like list each channel.\n");
}

static void explain(const struct table *table, enum medium medium, struct text *out)
{
    if (medium != MEDIUM_CONSOLE && table->row_count == 0 && table->view.counters.metrics->config_dir)
        text_add(out, "The chart is of the built-in metrics; panels list their channels among the memory block\n");
}

static const struct column columns[] = {
    {"id", "Id", QUANTITY_TEXT, 6, table_id, COLUMN_KEY},
    {"metric", "Metric", QUANTITY_TEXT, 0, name, COLUMN_NAME | COLUMN_KEY},
    {"chart", "Channels", QUANTITY_TEXT, 0, bars, 0},
    {"mean", "Mean", QUANTITY_REAL, 2, mean, COLUMN_FIGURE},
    {"min", "Min", QUANTITY_REAL, 3, lowest, 0},
    {"min_channel", "in", QUANTITY_ID, 4, lowest_channel, 0},
    {"max", "Max", QUANTITY_REAL, 0, highest, 0},
    {"max_channel", "in", QUANTITY_ID, 1, highest_channel, 0},
    {"unit", "Unit", QUANTITY_TEXT, 5, unit, COLUMN_LABEL},
};

/* Evenness is what there is to compare. */
static int keep_extremes(const struct column *column)
{
    return column->get == highest ? 1 : column->get == lowest ? 2 : 0;
}

const struct view_type channels_view = {
    .name = "channels",
    .title = "Channels of L2",
    .row_title = "Metric",
    .group = GROUP_COUNTERS,
    .tab = TAB_KERNEL,
    .traits = VIEW_TAKES_SCOPE | VIEW_HAS_READINGS | VIEW_MEETS_BASELINE,
    COLUMNS(columns),
    .result_size = sizeof(struct result),
    .compute = compute,
    .release = release,
    .summarise = summarise,
    .explain = explain,
    .lacks = lacks,
    .spell = spell_average,
    .looks = {.name_width = NAME_NARROW, .hints = {{'b', NULL, "next block", 1}}},
    .comparing = {.drop_order = keep_extremes},
};
