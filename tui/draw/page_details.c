/* The page about the row under the cursor. */
#include <stdio.h>
#include <string.h>

#include "draw/facts.h"
#include "draw/page.h"

/* Every column, also those that the pane had no room for. Times come in the user's unit and exactly. */
static void add_columns(const struct app *app, const struct table *table, const struct table_row *row,
                        struct page *page)
{
    for (size_t column = 0; column < table->layout->column_count; column++) {
        const struct column *definition = &table->layout->columns[column];
        const struct cell cell = table_cell(table, row, column);
        const bool is_kernel_name = strcmp(definition->id, "kernel") == 0;
        struct text text = {0};
        if (cell.kind == CELL_ABSENT || is_kernel_name)
            continue;
        if (cell.kind == CELL_TEXT)
            text_add(&text, cell.text);
        else if (definition->quantity == QUANTITY_PERCENT)
            text_printf(&text, "%s%%", cell_shown(cell, definition->quantity, &app->format).digits.text);
        else if (quantity_is_time(definition->quantity))
            text_printf(&text, "%-14s", format_time(cell, &app->format).text);
        else
            text_add(&text, cell_shown(cell, definition->quantity, &app->format).digits.text);
        if (quantity_is_time(definition->quantity) && cell.kind == CELL_INTEGER && app->format.unit != TIME_NS)
            text_printf(&text, "  %s ns", number_count(cell.integer).text);
        page_add_written_fact(page, strcmp(definition->title, "%") == 0 ? "Share" : definition->title, &text);
    }
}

static void add_verdict(const struct run *run, uint32_t kernel, struct page *page)
{
    const struct rule *rule = run->categories->verdicts[kernel].rule;
    struct text verdict = {0};
    describe_verdict(run, kernel, &verdict);
    page_add_fact(page, "", "");
    page_add_written_fact(page, "Rule", &verdict);
    if (rule)
        page_add_styled(page, "Pattern", ROLE_FAINT, rule->expression, ROLE_FAINT);
}

/* The kernel's selected, measured launch with the most time; NULL if it has none. */
static const struct launch_config *main_launch(const struct selection *selection, uint32_t kernel)
{
    const struct profile *profile = selection->profile;
    const struct launch_config *best = NULL;
    for (const struct launch_config *launch = profile->configs; launch < profile->configs + profile->config_count;
         launch++) {
        if (launch->is_measured && selection->group_selected[launch->group] &&
            profile->groups[launch->group].kernel == kernel && (!best || launch->total > best->total))
            best = launch;
    }
    return best;
}

/* The metrics that are words, of each run. */
static void add_findings(const struct table *of_all_runs, struct page *page)
{
    for (size_t run_index = 0; run_index < table_run_count(of_all_runs); run_index++) {
        const struct table *metrics = table_of_run(of_all_runs, run_index);
        for (const struct reading *reading = table_readings(metrics)->list;
             reading < table_readings(metrics)->list + table_readings(metrics)->count; reading++) {
            char label[128];
            snprintf(label, sizeof label, of_all_runs->comparison ? "%s %zu" : "%s",
                     metrics->view.counters.metrics->list[reading->source].name, run_index + 1);
            if (reading->text)
                page_add_styled(page, label, ROLE_FAINT, reading->text, ROLE_STRONG);
        }
    }
}

/* What the profiler's own rules said. */
static void add_advice(const struct app *app, const struct table_row *row, struct page *page)
{
    const struct model *model = &app->model;
    const struct selection *selection = model->selected.selections[row->run_index];
    const struct profile *profile = selection->profile;
    const bool is_dispatch = model->focus == VIEW_DISPATCHES;
    const struct launch_config *launch =
        is_dispatch ? &profile->configs[dispatch_launch(profile, row->index)] : main_launch(selection, row->kernel);
    const struct counters *counters = &profile->counters;
    bool has_heading = false;
    for (size_t i = 0; launch && i < counters->advice_count; i++) {
        const struct advice *advice = &counters->advice[i];
        if (advice->row != launch->first_row)
            continue;
        if (!has_heading)
            page_add_heading(page,
                             is_dispatch ? "Nsight Compute's advice" : "Nsight Compute's advice on its main launch");
        has_heading = true;
        struct text title = {0};
        text_add(&title, counters_text(counters, advice->title));
        if (advice->speedup_pct > 0)
            text_printf(&title, " (could save %.0f%%)", advice->speedup_pct);
        page_add_fact(page, "", "");
        page_add_styled(page, "", ROLE_TEXT, text_string(&title), ROLE_STRONG);
        page_add_fact(page, "", counters_text(counters, advice->text));
        text_free(&title);
    }
}

static void add_quantiles(const struct app *app, uint32_t kernel, struct page *page)
{
    struct figure figures[KERNEL_FIGURE_COUNT];
    kernel_figures(app, kernel, figures);
    page_add_fact(page, "Median", figures[FIGURE_MEDIAN].value.text);
    page_add_fact(page, "p99", figures[FIGURE_P99].value.text);
}

/* What launches the kernel, the most time first. */
static void add_operators(const struct app *app, uint32_t run_index, struct page *page)
{
    enum { MOST_LISTED = 8 };
    const struct table *table = app->model.panes[VIEW_OPERATORS].table;
    table = table && table->view.scope.kind == SCOPE_KERNEL ? table_of_run(table, run_index) : NULL;
    if (!table && !app->model.host.has_failed)
        page_add_fact(page, "Operator", "...");
    for (size_t position = 0, listed = 0; table && position < table->row_count; position++) {
        const struct table_row row = table_row(table, position);
        const char *name = table_text_named(table, &row, "operator");
        const char *shapes = table_text_named(table, &row, "shapes");
        struct text text = {0};
        if (!*name || *name == '[')
            continue;
        if (listed++ == MOST_LISTED) {
            page_add_fact(page, " ", "and more: O lists them, and then a only this kernel's");
            break;
        }
        text_printf(&text, "%s%s%s  (%s, %s)", name, *shapes ? " " : "", shapes,
                    number_count(row.sums.tally.calls).text,
                    format_time(cell_integer(row.sums.tally.total), &app->format).text);
        page_add_written_fact(page, listed == 1 ? "Operator" : " ", &text);
    }
}

static void add_launch_calls(const struct app *app, uint32_t run_index, struct page *page)
{
    const struct pane *pane = &app->model.panes[VIEW_API];
    const struct table *table =
        pane->table && pane->table->view.scope.kind == SCOPE_KERNEL ? table_of_run(pane->table, run_index) : NULL;
    for (size_t position = 0; table && position < table->row_count; position++) {
        const struct table_row row = table_row(table, position);
        const struct cell median = table_cell_named(table, &row, "median");
        const struct cell queued = table_cell_named(table, &row, "mean_queued");
        struct text text = {0};
        if (median.kind == CELL_ABSENT)
            continue;
        text_printf(&text, "%s, median %s", table_text_named(table, &row, "call"),
                    format_time(median, &app->format).text);
        if (queued.kind != CELL_ABSENT)
            text_printf(&text, "; then queued for %s on average", format_time(queued, &app->format).text);
        page_add_written_fact(page, "Launched by", &text);
    }
}

static void add_views_own(const struct app *app, const struct table *table, const struct table_row *row,
                          struct page *page)
{
    struct details details = {0};
    if (table->view.type->describe)
        table->view.type->describe(table, row, &app->format, &details);
    for (const struct detail *detail = details.list; detail < details.list + details.count; detail++) {
        if (detail->label)
            page_add_fact(page, detail->label, detail->text);
        else
            page_add_heading(page, detail->text);
    }
    details_free(&details);
}

void page_compose_details(const struct app *app, struct page *page)
{
    const struct model *model = &app->model;
    const enum view_kind kind = model->focus;
    const struct pane *pane = &model->panes[kind];
    struct table_row row;
    page->title = view_types[kind]->row_title;
    if (!pane_current_row(pane, &row))
        return;
    const struct run *run = &model->runs->list[row.run_index];
    const bool is_grouped = view_types[kind]->traits & VIEW_HAS_GROUPINGS &&
                            view_grouping(&pane->table->view, model->selected.count > 1) != GROUPING_KERNEL;
    const bool has_kernel = row.index != IDLE_ROW && view_types[kind]->traits & VIEW_IS_BY_KERNEL && !is_grouped;
    if (has_kernel) {
        page_add_styled(page, "", ROLE_TEXT, run->profile->kernels[row.kernel].name, ROLE_STRONG);
        page_add_fact(page, "", "");
    }
    if (has_kernel && kind == VIEW_KERNELS)
        add_operators(app, row.run_index, page);
    add_columns(app, pane->table, &row, page);
    if (row.index == IDLE_ROW) {
        page_add_heading(page, "Time in which no selected GPU work ran. Enter on its row says why");
        return;
    }
    if (kind == VIEW_KERNELS) {
        add_quantiles(app, row.kernel, page);
        add_launch_calls(app, row.run_index, page);
    }
    /* Beside a baseline, it is the other side that the row is about. */
    struct table_row own = row;
    const bool is_scope = table_has_baseline(pane->table) && table_row_of_run(pane->table, &row, 1, &own);
    add_views_own(app, table_of_run(pane->table, is_scope ? 1 : row.run_index), &own, page);
    if (has_kernel) {
        add_verdict(run, row.kernel, page);
        if (view_types[kind]->group == GROUP_MAIN && model->panes[VIEW_METRICS].table)
            add_findings(model->panes[VIEW_METRICS].table, page);
        add_advice(app, &row, page);
    }
}
