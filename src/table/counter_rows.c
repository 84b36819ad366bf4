#include "table/counter_rows.h"

#include <stdlib.h>

#include "metrics/explain.h"

static const char *or_null(const char *text)
{
    return *text ? text : NULL;
}

static bool explain_readings(struct table *table, const struct progress *progress, struct error *err)
{
    const struct metric_set *set = table->view.metrics;
    struct sample sample = {0};
    table->explanations = array_new(table->readings.count, sizeof *table->explanations);
    bool ok = (table->explanations || error_no_memory(err)) &&
              sample_gather(table->selection, table->view.scope, progress, &sample, err);
    for (size_t i = 0; ok && i < table->readings.count; i++) {
        struct text text = {0};
        explain_formula(set, &set->list[table->readings.list[i].source], &text);
        table->explanations[i].formula = text_take(&text);
        explain_inputs(set, &set->list[table->readings.list[i].source], &sample, &text);
        table->explanations[i].inputs = text_take(&text);
        ok = (table->explanations[i].formula && table->explanations[i].inputs) || error_no_memory(err);
    }
    sample_free(&sample);
    return ok;
}

static bool list_readings(struct table *table, const struct progress *progress, struct error *err)
{
    const struct view *view = &table->view;
    const struct reading_request request = {table->selection, view->scope, view->average, progress};
    const struct roofline_choice points = {or_null(view->data_types), or_null(view->levels), view->per_dispatch};
    const bool is_roofline = view->kind == VIEW_ROOFLINE;
    const struct metric_choice metrics = {view_blocks(view), is_roofline ? "" : view->metric_ids, view->keeps_empty};
    bool ok = view->kind == VIEW_COUNTERS ? read_counters(&request, or_null(view->search), &table->readings, err)
                                          : read_metrics(&request, view->metrics, &metrics, &table->readings, err);
    ok = ok && (!is_roofline || roofline_compute(&request, view->metrics, &points, &table->roofline, err)) &&
         (view->kind != VIEW_METRICS || !view->explains || explain_readings(table, progress, err));
    table->row_count = is_roofline ? table->roofline.count : table->readings.count;
    return ok;
}

static bool list_annex(struct table *table, struct error *err)
{
    const struct view *view = &table->view;
    const bool ok = view->kind == VIEW_SYSTEM ||
                    hot_spots_compute(table->selection, view->scope, view->per_instruction, &table->hot_spots, err);
    table->row_count =
        view->kind == VIEW_SYSTEM ? table->selection->profile->annex.system.count : table->hot_spots.count;
    return ok;
}

bool counter_list(struct table *table, const struct progress *progress, struct error *err)
{
    const bool ok = view_is_of_annex(table->view.kind) ? list_annex(table, err) : list_readings(table, progress, err);
    return ok && table_sort(table, progress, err);
}

struct table_row counter_row(const struct table *table, uint32_t item)
{
    struct table_row row = {.index = item, .item = item};
    if (table->view.kind == VIEW_ROOFLINE) {
        row.kernel = table->roofline.points[item].kernel;
        row.category = table->selection->categories->verdicts[row.kernel].category;
    } else if (!view_is_of_annex(table->view.kind)) {
        row.index = table->readings.list[item].source;
    }
    return row;
}

void counter_rows_free(struct table *table)
{
    for (size_t i = 0; table->explanations && i < table->readings.count; i++) {
        free(table->explanations[i].formula);
        free(table->explanations[i].inputs);
    }
    free(table->explanations);
    readings_free(&table->readings);
    roofline_free(&table->roofline);
    hot_spots_free(&table->hot_spots);
}
