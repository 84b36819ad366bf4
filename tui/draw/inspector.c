/* One block, the roofline or the raw counters on the full screen, under a row of tabs. */
#include <stdio.h>
#include <string.h>

#include "draw/facts.h"
#include "draw/parts.h"
#include "table/headline.h"
#include "views/curves.h"
#include "views/memory_chart.h"
#include "views/missing.h"

enum { CURVES_HEIGHT = 10, CURVES_FROM_HEIGHT = 30 };

static const char *tab_name(int tab)
{
    return tab < BLOCK_COUNT ? block_name((enum metric_block)tab) : view_types[view_of_tab(tab)]->name;
}

static void draw_block_tabs(const struct frame *frame, struct rect *area)
{
    const struct model *model = &frame->app->model;
    struct tab tabs[TAB_COUNT];
    size_t count = 0;
    size_t current = 0;
    for (int tab = 0; tab < TAB_COUNT; tab++) {
        current = tab == model_inspected_tab(model) ? count : current;
        const enum view_kind kind = view_of_tab(tab);
        if (tab < BLOCK_COUNT ||
            (view_types[kind]->group == GROUP_COUNTERS && kind != VIEW_METRICS && kind != VIEW_ROOFLINE))
            tabs[count++] = (struct tab){
                tab_name(tab), {.kind = HOTSPOT_TAB, .value = (uint32_t)tab}, !model_can_fill_tab(model, tab)};
    }
    draw_tabs(frame, area, tabs, count, current);
}

static void draw_missing(const struct frame *frame, struct rect *area, const struct table *table,
                         enum metric_block block)
{
    struct text why = {0};
    struct text line = {0};
    const bool has_some = table_explain_missing(table, block, &why);
    if (why.length > 0) {
        text_printf(&line, "%s %s", has_some ? "The rest of this block" : "This block", text_string(&why));
        struct text shapes = {0};
        table_suggest_shapes(table, 1U << block, &shapes);
        if (shapes.length > 0)
            draw_wrapped(frame, take_footnote(frame, area, (int)(shapes.length + 12) / MAX(area->width, 1) + 1), 0,
                         shapes.data, PLAIN);
        text_free(&shapes);
        const int rows = (int)(line.length + 24) / MAX(area->width, 1) + 1;
        draw_wrapped(frame, table->row_count > 0 ? take_footnote(frame, area, rows) : *area, table->row_count == 0,
                     text_string(&line), frame->styles[has_some ? ROLE_FAINT : ROLE_WARNING]);
    } else if (table->row_count == 0) {
        draw_wrapped(frame, *area, 1,
                     table_readings(table)->calls > 0 ? "Nothing of this kind was counted here"
                                                      : "No GPU work is selected",
                     frame->styles[ROLE_FAINT]);
    }
    text_free(&why);
    text_free(&line);
}

static void draw_doubts(const struct frame *frame, struct rect *area, const struct table *table)
{
    struct text doubts = {0};
    warn_of_samples(table, &doubts);
    for (char *rest = doubts.data, *line = NULL; (line = string_next_line(&rest));)
        draw_wrapped(frame, take_footnote(frame, area, (int)(strlen(line) + 12) / MAX(area->width, 1) + 1), 0, line,
                     frame->styles[ROLE_WARNING]);
    text_free(&doubts);
}

static void draw_roofline(const struct frame *frame, struct rect box, struct rect area, struct pane *pane)
{
    const struct table *table = pane->table;
    const struct roof_point *point = &table_roofline(table)->points[table_row(table, pane->cursor).item];
    const int list_rows = (int)MIN(table->row_count + 1, (size_t)MAX(area.height / 4, 3));
    const struct rect list = take_footnote(frame, &area, list_rows);
    struct text kind = {0};
    text_add(&kind, "FLOP/s of ");
    describe_point_kind(&frame->app->model, point, false, &kind);
    struct pen pen = pen_in(frame->canvas, area, 0);
    pen_write(&pen, text_string(&kind), frame->styles[ROLE_FAINT]);
    text_free(&kind);
    draw_roofline_plot(frame, (struct rect){area.x, area.y + 1, area.width, area.height - 1}, table_roofline(table),
                       point);
    if (list.height > 0)
        draw_table(frame, box, rect_inset(list, -1, 0), VIEW_ROOFLINE);
}

static void draw_memory_chart(const struct frame *frame, struct rect area, const struct table *table)
{
    static const enum role roles[] = {[CHART_FAINT] = ROLE_FAINT,
                                      [CHART_PLAIN] = ROLE_TEXT,
                                      [CHART_NAME] = ROLE_HEADING,
                                      [CHART_BUSY] = ROLE_WARNING,
                                      [CHART_FULL] = ROLE_ERROR};
    struct memory_chart chart;
    struct text words = {0};
    memory_chart_draw(table, &(struct format){.decimals = ALL_DECIMALS, .ascii = frame->canvas->ascii}, &chart);
    for (int y = 0; y < CHART_ROWS; y++) {
        for (int x = 0; x < CHART_COLUMNS; x++)
            canvas_put(frame->canvas, area.x + x, area.y + y, chart.cells[y][x].code,
                       frame->styles[roles[chart.cells[y][x].tone]]);
    }
    table->view.type->summarise(table, &frame->app->format, &words);
    int row = CHART_ROWS;
    for (char *rest = words.data, *line = NULL; (line = string_next_line(&rest));)
        row = draw_wrapped(frame, area, row, line, frame->styles[ROLE_FAINT]);
    text_free(&words);
}

static void draw_curves_page(const struct frame *frame, struct rect area, const struct table *table)
{
    struct text words = {0};
    table->view.type->summarise(table, &frame->app->format, &words);
    const struct rect foot = take_footnote(frame, &area, 2);
    int row = 0;
    for (char *rest = words.data, *line = NULL; (line = string_next_line(&rest));)
        row = draw_wrapped(frame, foot, row, line, frame->styles[ROLE_FAINT]);
    text_free(&words);
    area.height = MIN(area.height, 2 * CURVES_HEIGHT);
    draw_curves(frame, area, table);
}

static void draw_block(const struct frame *frame, struct rect area, struct pane *pane)
{
    const struct model *model = &frame->app->model;
    const enum metric_block block = (enum metric_block)model_inspected_tab(model);
    const struct table *curves = model->panes[VIEW_CURVES].table;
    if (!pane->table->comparison || pane->table->row_count == 0)
        draw_missing(frame, &area, table_of_scope(pane->table), block);
    if (block == BLOCK_OCCUPANCY && curves && table_curves(curves) && curves->row_count > 0 &&
        area.height >= CURVES_FROM_HEIGHT)
        draw_curves(frame, take_footnote(frame, &area, CURVES_HEIGHT), curves);
    if (pane->table->row_count > 0)
        draw_metric_list(frame, area, pane);
}

static void write_title(const struct frame *frame, const struct pane *pane, struct text *title)
{
    const struct model *model = &frame->app->model;
    view_describe(&pane->view, model->selected.selections[pane->view.scope.run_index], title);
    describe_baseline(&pane->view, model, title);
    if (pane->table && table_has_baseline(pane->table) &&
        table_readings(table_of_run(pane->table, 0))->calls + table_readings(table_of_scope(pane->table))->calls > 2)
        text_add(title, ", per launch");
    if (pane->view.type == &roofline_view)
        text_printf(title, ": type %s, level %s, by %s",
                    *pane->view.counters.data_types ? pane->view.counters.data_types : "any",
                    *pane->view.counters.levels ? pane->view.counters.levels : "any",
                    pane->view.counters.per_dispatch ? "dispatch" : "kernel");
    if (pane->view.type == &metrics_view && model->runs->list[0].metrics->config_dir)
        text_add(title, ", from panels");
    else if (pane->view.counters.average == AVERAGE_MEAN && pane->view.type->traits & VIEW_HAS_READINGS)
        text_add(title, ", plain means");
    struct text coverage = {0};
    if (pane->table && !pane->table->comparison && pane->view.type->traits & VIEW_HAS_READINGS)
        headline_coverage(model->runs->list[0].profile, table_readings(pane->table), &coverage);
    if (coverage.length > 0)
        text_printf(title, ", %s", coverage.data);
    text_free(&coverage);
}

void draw_inspector(const struct frame *frame, struct rect box)
{
    struct model *model = &frame->app->model;
    struct pane *pane = &model->panes[model->focus];
    struct text title = {0};
    write_title(frame, pane, &title);
    struct rect area = rect_inset(draw_box(frame, box, 0, text_string(&title), true), 1, 0);
    text_free(&title);
    add_hotspot(frame, (struct hotspot){box, HOTSPOT_PANE, model->focus, 0});
    draw_block_tabs(frame, &area);
    const struct table *table = pane->table;
    if (!table || area.height == 0)
        return;
    draw_doubts(frame, &area, table);
    /* Where the chart does not fit, its figures are listed. */
    if (memory_chart_has_arrows(table) && area.width >= CHART_COLUMNS && area.height >= CHART_ROWS) {
        draw_memory_chart(frame, area, table);
        return;
    }
    if (model->focus == VIEW_SOURCE && pane->folding.all && table->row_count > 0) {
        draw_source_pane(frame, box, area, pane);
        return;
    }
    if (table_curves(table) && table->row_count > 0 && area.height >= CURVES_HEIGHT) {
        draw_curves_page(frame, area, table);
    } else if (model->focus == VIEW_METRICS) {
        draw_block(frame, area, pane);
    } else if (table->comparison && model->focus == VIEW_TRAFFIC && table->row_count > 0) {
        draw_metric_list(frame, area, pane);
    } else if (table->comparison || model->focus != VIEW_ROOFLINE) {
        draw_table(frame, box, rect_inset(area, -1, 0), model->focus);
    } else if (table->row_count > 0) {
        draw_roofline(frame, box, area, pane);
    } else {
        draw_missing(frame, &area, table, BLOCK_ROOFLINE);
    }
}
