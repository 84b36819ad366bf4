/* The points of the roofline: one for each kernel or dispatch, type of data and level of memory. */
#include "views/missing.h"
#include "views/readings.h"

static const char *or_null(const char *text)
{
    return *text ? text : NULL;
}

static bool add_baseline(struct table *table, struct reading_request request, struct roofline_choice choice,
                         struct error *err)
{
    struct selection *unfiltered = NULL;
    if (!selection_without_filters(table->selection, request.progress, &unfiltered, err))
        return false;
    request.selection = unfiltered;
    request.scope = table->view.baseline;
    const bool ok = roofline_add_baseline(&request, table->view.counters.metrics, choice,
                                          &((struct counter_result *)table->result)->roofline, err);
    selection_free(unfiltered);
    return ok;
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct counter_result *result = table->result;
    const struct counter_choices *choices = &table->view.counters;
    const struct reading_request request = reading_request_of(table, progress);
    const struct metric_choice metrics = {1U << BLOCK_ROOFLINE, "", choices->keeps_empty, false};
    const struct roofline_choice points = {or_null(choices->data_types), or_null(choices->levels),
                                           choices->per_dispatch};
    const bool ok = read_metrics(&request, choices->metrics, &metrics, &result->readings, err) &&
                    roofline_compute(&request, choices->metrics, &points, &result->roofline, err) &&
                    (table->view.baseline.kind == SCOPE_ALL || add_baseline(table, request, points, err));
    table->row_count = result->roofline.count;
    return ok;
}

static struct table_row row_of(const struct table *table, uint32_t item)
{
    const uint32_t kernel = table_roofline(table)->points[item].kernel;
    return (struct table_row){item, table->selection->categories->verdicts[kernel].category, .kernel = kernel};
}

static const struct roof_point *point_of(const struct table *table, const struct table_row *row)
{
    return &table_roofline(table)->points[row->item];
}

static struct cell data_type(const struct table *table, const struct table_row *row)
{
    return cell_text(point_data_type(table->view.counters.metrics, point_of(table, row)), point_of(table, row)->work);
}

static struct cell level(const struct table *table, const struct table_row *row)
{
    return cell_text(point_level(table->view.counters.metrics, point_of(table, row)), point_of(table, row)->traffic);
}

static struct cell gflops(const struct table *table, const struct table_row *row)
{
    return cell_real(point_of(table, row)->flops / 1e9);
}

static struct cell intensity(const struct table *table, const struct table_row *row)
{
    return cell_real(point_of(table, row)->intensity);
}

static struct cell peak_gflops(const struct table *table, const struct table_row *row)
{
    return cell_real(point_of(table, row)->peak_flops / 1e9);
}

static struct cell peak_gbps(const struct table *table, const struct table_row *row)
{
    return cell_real(point_of(table, row)->peak_bytes / 1e9);
}

static struct cell pct_of_roof(const struct table *table, const struct table_row *row)
{
    return cell_real(100 * point_of(table, row)->flops / roof_of(point_of(table, row)));
}

static struct cell bound(const struct table *table, const struct table_row *row)
{
    const struct roof_point *point = point_of(table, row);
    const bool by_memory = roof_of(point) < point->peak_flops;
    return isnan(roof_of(point)) ? ABSENT_CELL : cell_text(by_memory ? "memory" : "compute", by_memory);
}

static struct cell point_dispatch(const struct table *table, const struct table_row *row)
{
    const uint32_t dispatch = point_of(table, row)->dispatch;
    return dispatch == NO_DISPATCH ? ABSENT_CELL
                                   : cell_integer(profile_dispatch_id(table->selection->profile, dispatch));
}

static struct cell roofs(const struct table *table, const struct table_row *row)
{
    if (point_is_estimated(point_of(table, row)))
        return cell_of_words(isnan(roof_of(point_of(table, row))) ? NULL : "nominal");
    return cell_of_words(roofs_origin(table->view.counters.metrics));
}

static struct cell point_note(const struct table *table, const struct table_row *row)
{
    if (point_of(table, row)->is_baseline)
        return cell_of_words(point_is_estimated(point_of(table, row)) ? "baseline; estimate from shapes" : "baseline");
    if (point_is_estimated(point_of(table, row)))
        return cell_of_words(point_is_above_roof(point_of(table, row))
                                 ? "estimate from shapes; above its roof, as in a cache"
                                 : "estimate from shapes");
    if (!point_is_above_roof(point_of(table, row)))
        return ABSENT_CELL;
    return cell_of_words(roofs_are_measured(table->view.counters.metrics)
                             ? "above its roof: it beats the benchmark"
                             : "above its roof: counts, time and peak disagree");
}

static void explain(const struct table *table, enum medium medium, struct text *out)
{
    if (medium != MEDIUM_FILE || table->row_count == 0)
        explain_blocks(table, 1U << BLOCK_ROOFLINE, medium, out);
    if (medium == MEDIUM_TEXT && table->row_count == 0 && table->view.counters.metrics->line != LINE_RDNA)
        text_add(out, "No point: no kernel here has both work of the chosen type and traffic at the chosen level.\n");
}

static void spell(const struct view *view, struct text *out)
{
    const struct counter_choices *choices = &view->counters;
    if (*choices->data_types)
        text_add_shell_option(out, "-R", choices->data_types);
    if (*choices->levels)
        text_add_shell_option(out, "-m", choices->levels);
    if (choices->per_dispatch)
        text_add(out, " --sort dispatches");
    spell_average(view, out);
}

static const struct column columns[] = {
    {"kernel", "Kernel", QUANTITY_TEXT, 0, kernel_cell, COLUMN_NAME | COLUMN_KEY | COLUMN_BY_SPELLING},
    {"data_type", "Type", QUANTITY_TEXT, 0, data_type, COLUMN_KEY},
    {"level", "Level", QUANTITY_TEXT, 1, level, COLUMN_KEY},
    {"gflops", "GFLOP/s", QUANTITY_REAL, 0, gflops, COLUMN_FIGURE},
    {"intensity", "FLOP/B", QUANTITY_REAL, 3, intensity, 0},
    {"peak_gflops", "Peak GFLOP/s", QUANTITY_REAL, 7, peak_gflops, 0},
    {"peak_gbps", "Peak GB/s", QUANTITY_REAL, 7, peak_gbps, 0},
    {"pct_of_roof", "%Roof", QUANTITY_REAL, 1, pct_of_roof, 0},
    {"bound", "Bound", QUANTITY_TEXT, 5, bound, 0},
    {"dispatch", "Dispatch", QUANTITY_ID, 1, point_dispatch, 0},
    {"roofs", "Roofs", QUANTITY_TEXT, 8, roofs, 0},
    {"note", "Note", QUANTITY_TEXT, 9, point_note, COLUMN_REMARK},
};

static int keep_intensity(const struct column *column)
{
    return column->get == intensity ? 3 : column->get == pct_of_roof ? 4 : 0;
}

/* The types of tensor work have long names, which must not push out the level. */
static int text_width(const struct table *table, const struct column *column)
{
    (void)table;
    return column->get == data_type ? 18 : 0;
}

const struct view_type roofline_view = {
    .name = "roofline",
    .title = "Roofline",
    .row_title = "Point",
    .group = GROUP_COUNTERS,
    .tab = TAB_KERNEL,
    .traits = VIEW_TAKES_SCOPE | VIEW_HAS_READINGS | VIEW_HAS_LONG_NAMES | VIEW_IS_BY_KERNEL,
    DRAWS_ON_TRACE,
    COLUMNS(columns),
    .result_size = sizeof(struct counter_result),
    .compute = compute,
    .release = release_readings,
    .row = row_of,
    .explain = explain,
    .spell = spell,
    .looks = {.hints = {{'f', NULL, "type", 1}, {'m', NULL, "level", 1}, {'p', NULL, "points", 1}},
              .text_width = text_width},
    .comparing = {.keeps_keys = true, .drop_order = keep_intensity},
    .amd_ids = "4 4.1 4.2",
};
