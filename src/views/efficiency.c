/* FLOPs and bytes by operator, shapes and type, and how near they come to the GPU's peaks. */
#include <stdlib.h>
#include <string.h>

#include "analysis/efficiency.h"
#include "host/range_labels.h"
#include "views/launches.h"
#include "views/shapes.h"

struct efficiency_result {
    struct efficiency efficiency;
    char **brief_shapes; /* by item */
};

static const struct efficiency *efficiency_of(const struct table *table)
{
    return &((const struct efficiency_result *)table->result)->efficiency;
}

static const struct efficiency_row *row_at(const struct table *table, uint32_t item)
{
    return &((const struct efficiency_row *)efficiency_of(table)->rows.items)[item];
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct efficiency_result *result = table->result;
    if (!efficiency_compute(table->derived, table->selection, table->view.scope, progress, &result->efficiency, err))
        return false;
    table->row_count = result->efficiency.rows.keys.count;
    result->brief_shapes = array_new(table->row_count, sizeof *result->brief_shapes);
    bool ok = result->brief_shapes != NULL;
    for (uint32_t item = 0; ok && item < table->row_count; item++) {
        const char *whole = context_text_cell(table, row_at(table, item)->estimate->shapes).text;
        ok = !whole || (result->brief_shapes[item] = shapes_brief(whole));
    }
    return ok || error_no_memory(err);
}

static void release(void *context)
{
    struct efficiency_result *result = context;
    for (uint32_t item = 0; result->brief_shapes && item < result->efficiency.rows.keys.count; item++)
        free(result->brief_shapes[item]);
    free((void *)result->brief_shapes);
    keyed_free(&result->efficiency.rows);
}

static struct table_row row_of(const struct table *table, uint32_t item)
{
    const struct efficiency_row *row = row_at(table, item);
    const uint32_t key[] = {row->estimate->name, row->estimate->shapes,
                            index_of_key(row->estimate->dtype, strlen(row->estimate->dtype))};
    return (struct table_row){index_of_key(key, sizeof key),
                              table->selection->categories->verdicts[row->kernel].category, row->kernel,
                              .sums = plain_sums(row->calls, row->totals.total, row->ns)};
}

static struct cell operator_name(const struct table *table, const struct table_row *row)
{
    return context_text_cell(table, row_at(table, row->item)->estimate->name);
}

static struct cell shapes(const struct table *table, const struct table_row *row)
{
    struct cell cell = context_text_cell(table, row_at(table, row->item)->estimate->shapes);
    cell.brief = ((const struct efficiency_result *)table->result)->brief_shapes[row->item];
    return cell;
}

static struct cell dtype(const struct table *table, const struct table_row *row)
{
    return cell_of_words(row_at(table, row->item)->estimate->dtype);
}

static struct cell instances(const struct table *table, const struct table_row *row)
{
    return cell_integer(row_at(table, row->item)->instances);
}

static struct cell flops(const struct table *table, const struct table_row *row)
{
    return cell_integer(row_at(table, row->item)->flops);
}

static struct cell bytes(const struct table *table, const struct table_row *row)
{
    return cell_integer(row_at(table, row->item)->bytes);
}

static double ratio_at(const struct table *table, uint32_t item, enum total above, enum total below)
{
    return row_at(table, item)->totals.of[above] / row_at(table, item)->totals.of[below];
}

/* Other work is judged by its bytes: a rate of FLOPs would only look bad. */
static struct cell tflops(const struct table *table, const struct table_row *row)
{
    return row_at(table, row->item)->estimate->is_matrix
               ? cell_real(ratio_at(table, row->item, TOTAL_FLOPS, TOTAL_NS) / 1000)
               : ABSENT_CELL;
}

static struct cell gbps(const struct table *table, const struct table_row *row)
{
    return cell_real(ratio_at(table, row->item, TOTAL_BYTES, TOTAL_SIZED_NS));
}

static struct cell intensity(const struct table *table, const struct table_row *row)
{
    return cell_real(ratio_at(table, row->item, TOTAL_SIZED_FLOPS, TOTAL_BYTES));
}

static struct cell share_of_roof(const struct table *table, const struct table_row *row)
{
    return cell_real(ratio_at(table, row->item, TOTAL_AT_ROOF_NS, TOTAL_WITH_ROOF_NS));
}

static struct cell pct_of_roof(const struct table *table, const struct table_row *row)
{
    return cell_real(100 * cell_number(share_of_roof(table, row)));
}

/* What it would save to run at the roof. */
static struct cell headroom(const struct table *table, const struct table_row *row)
{
    const double share = cell_number(share_of_roof(table, row));
    return isnan(share) ? ABSENT_CELL
                        : cell_integer(llround(fmax(1 - share, 0) * (double)row_at(table, row->item)->ns));
}

static struct cell bound(const struct table *table, const struct table_row *row)
{
    const double by_memory = ratio_at(table, row->item, TOTAL_MEMORY_BOUND_NS, TOTAL_WITH_ROOF_NS);
    return isnan(by_memory) ? ABSENT_CELL : cell_of_words(by_memory > 0.5 ? "memory" : "compute");
}

static struct cell peak_type(const struct table *table, const struct table_row *row)
{
    const struct efficiency_row *own = row_at(table, row->item);
    return cell_of_words(own->estimate->type && own->math != MATH_UNKNOWN ? math_names[own->math] : NULL);
}

static void choose(const struct table *table, const struct table_row *row, struct row_choice *out)
{
    choose_by_cell(table, row, "operator", FILTER_RANGE, out);
}

static void note_coverage(const struct table *table, struct text *out)
{
    const struct efficiency *efficiency = efficiency_of(table);
    text_printf(out, "Estimated from shapes for %s of the GPU time",
                number_percent(efficiency->covered, efficiency->total).text);
    for (size_t i = 0; i < LISTED_GAPS && efficiency->uncovered[i].total > efficiency->total / 100; i++) {
        const uint32_t name = efficiency->uncovered[i].name;
        const char *words = name == NO_TEXT          ? "work in no operator"
                            : name == WITHOUT_LAUNCH ? "work without a launch call"
                            : name == COMMUNICATING  ? "communication"
                                                     : label_brief(contexts_text(table->contexts, name));
        text_printf(out, "%s%s %s", i == 0 ? "; not for " : ", ", words,
                    number_percent(efficiency->uncovered[i].total, efficiency->total).text);
    }
    text_add(out, ".\n");
    for (const struct uncovered *gap = efficiency->uncovered; gap < efficiency->uncovered + LISTED_GAPS; gap++) {
        if (gap->total > efficiency->total / 100 && gap->shapes != NO_TEXT)
            text_printf(out, "The formula of %s needs other axes, or values that are not recorded; a call has %.80s.\n",
                        label_brief(contexts_text(table->contexts, gap->name)),
                        contexts_text(table->contexts, gap->shapes));
    }
}

static void note_doubts(const struct table *table, struct text *out)
{
    bool lacks_types = false;
    bool is_above = false;
    for (uint32_t item = 0; item < efficiency_of(table)->rows.keys.count; item++) {
        lacks_types |= !*row_at(table, item)->estimate->dtype;
        is_above |= ratio_at(table, item, TOTAL_AT_ROOF_NS, TOTAL_WITH_ROOF_NS) > 1;
    }
    if (lacks_types && profile_of(table)->format == FORMAT_PYTORCH && !profile_of(table)->recording.has_shapes)
        text_add(
            out,
            "This workload was stored without its operators' types, so it has no bytes or roofs; import it again.\n");
    else if (lacks_types)
        text_add(out,
                 "Without types, as in NVTX labels, there are no bytes or roofs; PyTorch's own profiler has them.\n");
    if (is_above)
        text_add(out, "Above 100%, data came from a cache, the formula counts too much, or the peak is too low.\n");
    if (efficiency_of(table)->partial_count > 0)
        text_add(out,
                 "Where only some of an operator's work is selected, its FLOPs and bytes are shared out by time.\n");
}

static void summarise(const struct table *table, const struct format *format, struct text *out)
{
    (void)format;
    const struct estimates *estimates = table->derived;
    if (!estimates->has_shapes)
        text_add(out, "This profile has no shapes of operators; " HOW_TO_RECORD_SHAPES ".\n");
    else if (efficiency_of(table)->total > 0)
        note_coverage(table, out);
    note_replays(table, "operators", table->contexts->replays.operator_count, out);
    if (table->row_count > 0) {
        note_peaks(table, estimates, out);
        note_doubts(table, out);
    }
}

/* A file has no summary, and its figures mislead where they cover little or are borrowed. */
static void explain(const struct table *table, enum medium medium, struct text *out)
{
    const struct efficiency *efficiency = efficiency_of(table);
    if (medium == MEDIUM_FILE && !table->view.is_compared &&
        (efficiency->covered <= efficiency->total / 2 || table->contexts->replays.operator_count > 0))
        summarise(table, NULL, out);
}

/* Its rows would read as new or removed. */
static void warn(const struct table *table, struct text *out)
{
    if (table->view.is_compared && !((const struct estimates *)table->derived)->has_shapes)
        text_printf(out, "%s has no shapes of operators, so its work is missing here\n", profile_of(table)->title);
}

/* The operator, its shapes and both rates just fit in 80 columns. */
static int text_width(const struct table *table, const struct column *column)
{
    return column->get == dtype || table->comparison ? 12 : 17;
}

static int compared_drop_order(const struct column *column)
{
    return column->get == pct_of_roof ? 2 : 0;
}

static const struct column columns[] = {
    {"operator", "Operator", QUANTITY_TEXT, 0, operator_name, COLUMN_NAME | COLUMN_KEY},
    {"shapes", "Input shapes", QUANTITY_TEXT, 0, shapes, COLUMN_KEY},
    {"dtype", "Type", QUANTITY_TEXT, 4, dtype, COLUMN_KEY},
    {"instances", "Instances", QUANTITY_COUNT, 6, instances, COLUMN_SUM},
    {"flops", "FLOPs", QUANTITY_COUNT, IN_FILES, flops, COLUMN_SUM},
    {"bytes", "Bytes", QUANTITY_COUNT, IN_FILES, bytes, COLUMN_SUM},
    {"gpu", "GPU time", QUANTITY_DURATION, 0, elapsed_cell, COLUMN_SORTS | COLUMN_SUM | COLUMN_FIGURE},
    {"tflops", "TFLOP/s", QUANTITY_REAL, 1, tflops, 0},
    {"gbps", "GB/s", QUANTITY_REAL, 1, gbps, 0},
    {"pct_of_roof", "%Roof", QUANTITY_REAL, 1, pct_of_roof, 0},
    {"bound", "Bound", QUANTITY_TEXT, 4, bound, 0},
    {"intensity", "FLOP/B", QUANTITY_REAL, IN_FILES, intensity, 0},
    {"peak_type", "Peak", QUANTITY_TEXT, IN_FILES, peak_type, 0},
    {"headroom", "Headroom", QUANTITY_DURATION, 5, headroom, COLUMN_SUM},
};

const struct view_type efficiency_view = {
    .name = "efficiency",
    .title = "Efficiency",
    .row_title = "Operator",
    .group = GROUP_TRACE,
    .tab = TAB_MODEL,
    .fed_by = HAS_SHAPES,
    .binding = {'U', .help = "FLOPs and bytes from shapes"},
    .traits = VIEW_TAKES_SCOPE | VIEW_HAS_MANY_ROWS,
    .needs = &estimates_derivation,
    COLUMNS(columns),
    .bar = share_of_roof,
    .result_size = sizeof(struct efficiency_result),
    .compute = compute,
    .release = release,
    .row = row_of,
    .summarise = summarise,
    .explain = explain,
    .warn = warn,
    .choose = choose,
    .looks = {.bar_drop_order = 4, .bar_is_absolute = true, .text_width = text_width},
    .comparing = {.sorts_by = COLUMN_CHANGE,
                  .summarises_each_run = true,
                  .keeps_keys = true,
                  .drop_order = compared_drop_order},
};
