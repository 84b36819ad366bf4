/* Theoretical occupancy if a launch used another amount of one resource: a row for each step of the three curves. */
#include "views/curves.h"

#include "views/readings.h"
#include <stdio.h>

struct result {
    struct occupancy_curve curves[RESOURCE_COUNT];
    uint32_t kernel;
    bool has_other_shapes;
};

static void find_curve(const struct profile *profile, uint32_t row, enum occupancy_resource resource,
                       struct occupancy_curve *out)
{
    (profile_is_of_amd(profile) ? amd_occupancy_curve_of : occupancy_curve_of)(&profile->counters, row, resource, out);
}

/* Of the launch with the most time, among those whose occupancy is known. */
static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    const struct profile *profile = profile_of(table);
    const uint32_t known = counters_find(&profile->counters, "occupancy__warps");
    struct result *result = table->result;
    struct sample sample = {0};
    const struct sample_item *chosen = NULL;
    const bool ok = sample_gather(table->selection, table->view.scope, progress, &sample, err);
    for (const struct sample_item *item = sample.items; ok && item < sample.items + sample.count; item++) {
        if (item->calls > 0 && !isnan(counters_get(&profile->counters, known, item->row)) &&
            (!chosen || item->ns > chosen->ns))
            chosen = item;
    }
    for (enum occupancy_resource resource = 0; chosen && resource < RESOURCE_COUNT; resource++) {
        find_curve(profile, chosen->row, resource, &result->curves[resource]);
        table->row_count += result->curves[resource].step_count;
    }
    result->kernel = chosen ? chosen->kernel : 0;
    result->has_other_shapes = sample.count > 1;
    sample_free(&sample);
    return ok;
}

const struct occupancy_curve *table_curves(const struct table *table)
{
    return table->view.type == &curves_view && table->result ? ((const struct result *)table->result)->curves : NULL;
}

const char *curve_resource_name(const struct table *table, enum occupancy_resource resource)
{
    static const char *const names[RESOURCE_COUNT][2] = {
        {"registers", "VGPRs"}, {"block size", "workgroup"}, {"shared", "LDS"}};
    return names[resource][profile_is_of_amd(profile_of(table))];
}

struct place {
    enum occupancy_resource resource;
    const struct occupancy_curve *curve;
    const struct occupancy_step *step;
};

static struct place place_of(const struct table *table, const struct table_row *row)
{
    const struct occupancy_curve *curves = table_curves(table);
    enum occupancy_resource resource = 0;
    size_t step = row->item;
    while (resource + 1 < RESOURCE_COUNT && step >= curves[resource].step_count)
        step -= curves[resource++].step_count;
    return (struct place){resource, &curves[resource], &curves[resource].steps[step]};
}

static struct cell resource(const struct table *table, const struct table_row *row)
{
    return cell_text(curve_resource_name(table, place_of(table, row).resource), place_of(table, row).resource);
}

static struct cell from(const struct table *table, const struct table_row *row)
{
    return cell_integer((int64_t)place_of(table, row).step->from);
}

static struct cell to(const struct table *table, const struct table_row *row)
{
    return cell_integer((int64_t)place_of(table, row).step->to);
}

static struct cell warps(const struct table *table, const struct table_row *row)
{
    return cell_real(place_of(table, row).step->warps);
}

static struct cell occupancy(const struct table *table, const struct table_row *row)
{
    const struct place place = place_of(table, row);
    return cell_real(100 * place.step->warps / place.curve->max_warps);
}

static struct cell share(const struct table *table, const struct table_row *row)
{
    return cell_real(cell_number(occupancy(table, row)) / 100);
}

static struct cell own(const struct table *table, const struct table_row *row)
{
    const struct place place = place_of(table, row);
    const bool is_here = (place.curve->own >= place.step->from || place.step == place.curve->steps) &&
                         place.curve->own <= place.step->to;
    return is_here ? cell_real(place.curve->own) : ABSENT_CELL;
}

/* Whether the launch could hold more warps, though no one resource would allow them. */
static bool limits_tie(const struct table *table)
{
    double launched = 0;
    double best = 0;
    for (uint32_t item = 0; item < table->row_count; item++) {
        const struct table_row row = {.item = item};
        best = fmax(best, cell_number(occupancy(table, &row)));
        launched = own(table, &row).kind != CELL_ABSENT ? cell_number(occupancy(table, &row)) : launched;
    }
    return best == launched && launched < 100;
}

static void summarise(const struct table *table, const struct format *format, struct text *out)
{
    const struct result *result = table->result;
    const struct kernel *kernel = &profile_of(table)->kernels[result->kernel];
    if (table->row_count > 0 && result->has_other_shapes)
        text_printf(out, "These are of the launch with the most time, one of %s.\n",
                    format->full_names ? kernel->name : kernel->short_name);
    if (table->row_count > 0)
        text_printf(out, "%s%s\n",
                    limits_tie(table) ? "Several limits tie, so they gain only if lowered together."
                                      : "Each curve changes one resource, and keeps the others.",
                    profile_is_of_amd(profile_of(table)) ? " AGPRs count too." : "");
}

static void explain(const struct table *table, enum medium medium, struct text *out)
{
    if (medium != MEDIUM_CONSOLE && table->row_count == 0)
        text_add(out, "No selected launch has a known size, registers, shared memory and GPU\n");
}

static const char *lacks(const struct profile *profile)
{
    const uint32_t known = counters_find(&profile->counters, "occupancy__warps");
    return known != NO_COUNTER && profile->counters.columns[known].length > 0
               ? NULL
               : "it does not give its launches' sizes, registers and shared memory, and its GPU";
}

static const struct column columns[] = {
    {"resource", "Resource", QUANTITY_TEXT, 0, resource, COLUMN_NAME | COLUMN_KEY},
    {"from", "From", QUANTITY_COUNT, 1, from, 0},
    {"to", "To", QUANTITY_COUNT, 0, to, 0},
    {"warps", "Warps", QUANTITY_REAL, 2, warps, 0},
    {"occupancy_pct", "Occupancy%", QUANTITY_PERCENT, 0, occupancy, COLUMN_FIGURE},
    {"launched", "As launched", QUANTITY_REAL, 1, own, COLUMN_REMARK},
};

/* Steps of two runs are the same row only if they cover the same amounts. */
static const char *key(const struct table *table, const struct table_row *row)
{
    static _Thread_local char text[64];
    snprintf(text, sizeof text, "%.0f %.0f", place_of(table, row).step->from, place_of(table, row).step->to);
    return text;
}

static int keep_amounts(const struct column *column)
{
    return column->quantity == QUANTITY_COUNT || column->traits & COLUMN_REMARK;
}

const struct view_type curves_view = {
    .name = "curves",
    .title = "Occupancy curves",
    .row_title = "Step",
    .group = GROUP_COUNTERS,
    .tab = TAB_KERNEL,
    .binding = {'|', .help = "The occupancy curves"},
    .traits = VIEW_TAKES_SCOPE,
    COLUMNS(columns),
    .bar = share,
    .result_size = sizeof(struct result),
    .compute = compute,
    .summarise = summarise,
    .explain = explain,
    .lacks = lacks,
    .looks = {.bar_is_absolute = true, .hints = {{'b', NULL, "next block", 1}}},
    .comparing = {.key = key, .drop_order = keep_amounts},
};
