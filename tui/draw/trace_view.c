/* A trace view on the full screen, with a row of tabs above it and its conclusion in words below. */
#include <string.h>

#include "base/array.h"
#include "draw/parts.h"
#include "table/summary.h"

static void draw_lines(const struct frame *frame, struct rect area, int *row, struct text *lines, struct style style)
{
    for (char *rest = lines->data, *line = NULL; (line = string_next_line(&rest));)
        *row = draw_wrapped(frame, area, *row, line, style);
}

static int rows_for(const struct text *lines, int width)
{
    int rows = 0;
    for (const char *line = text_string(lines); *line;) {
        const int length = (int)strcspn(line, "\n");
        line += length + (line[length] == '\n');
        rows += length <= width ? 1 : length / MAX(width - 8, 1) + 1;
    }
    return rows;
}

/* If the table is empty, the summary gets all the room. False if there is nothing to say. */
static bool draw_summary(const struct frame *frame, struct rect *area, const struct table *table)
{
    struct text summary = {0};
    struct text warnings = {0};
    table_summarise(table, &frame->app->format, &summary);
    for (size_t run_index = 0; run_index < table_run_count(table); run_index++) {
        const struct table *part = table_of_run(table, run_index);
        table_warn(part, &warnings);
        if (table->comparison && table->view.type->comparing.summarises_each_run) {
            struct text own = {0};
            table_summarise(part, &frame->app->format, &own);
            if (own.length > 0)
                text_printf(&summary, "Run %zu: %s", run_index + 1, own.data);
            text_free(&own);
        }
    }
    const int rows = rows_for(&summary, area->width) + rows_for(&warnings, area->width);
    struct rect place = *area;
    if (rows > 0 && table->row_count > 0)
        place = take_footnote(frame, area, MIN(rows, MAX(area->height / 3, 1)));
    int row = table->row_count == 0 && place.height > rows;
    draw_lines(frame, place, &row, &warnings, frame->styles[ROLE_WARNING]);
    draw_lines(frame, place, &row, &summary, PLAIN);
    text_free(&summary);
    text_free(&warnings);
    return rows > 0;
}

void draw_trace_view(const struct frame *frame, struct rect box)
{
    const struct model *model = &frame->app->model;
    const struct pane *pane = &model->panes[model->focus];
    const struct selection *selection = model->selected.selections[pane->view.scope.run_index];
    struct text title = {0};
    view_describe(&pane->view, selection, &title);
    if (model->focus == VIEW_TIMELINE && model->selected.count > 1)
        text_printf(&title, " of %s (X: next run)", selection->profile->title);
    struct rect area = rect_inset(draw_box(frame, box, 0, text_string(&title), true), 1, 0);
    text_free(&title);
    add_hotspot(frame, (struct hotspot){box, HOTSPOT_PANE, model->focus, 0});

    struct tab tabs[VIEW_KIND_COUNT];
    size_t count = 0;
    size_t current = 0;
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++) {
        current = kind == model->focus ? count : current;
        if (view_types[kind]->tab == pane->view.type->tab)
            tabs[count++] = (struct tab){
                view_types[kind]->name, {.kind = HOTSPOT_VIEW, .pane = kind}, !model_can_fill(model, kind)};
    }
    if (count > 1)
        draw_tabs(frame, &area, tabs, count, current);
    if (area.height == 0 || area.width <= 0)
        return;
    const bool has_summary = pane->table && draw_summary(frame, &area, pane->table);
    if (has_summary && pane->table->row_count == 0)
        return;
    if (model->focus == VIEW_TIMELINE && pane_row_count(pane) > 0)
        draw_timeline(frame, box, area);
    else if (model->focus == VIEW_FINDINGS && pane_row_count(pane) > 0)
        draw_findings(frame, box, area);
    else
        draw_table(frame, box, rect_inset(area, -1, 0), model->focus);
}
