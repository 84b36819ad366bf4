/* The findings: their view, and the top one's line on the home screen. */
#include <stdio.h>

#include "draw/parts.h"
#include "views/findings.h"

enum { LABEL_WIDTH = 10, WIDEST_TEXT = 120, SHORTEST_LIST = 4 };

static bool fits(const struct pen *pen, const struct text *text)
{
    return canvas_text_width(pen->canvas, text_string(text)) <= pen_room(pen);
}

static bool is_of_whole_run(const struct model *model)
{
    return filter_is_empty(&model->filter) && !model->filter.keeps_to_steps;
}

/* The title gives way last, after the remedy. */
static void write_finding(const struct frame *frame, struct pen pen, const struct table *table)
{
    const struct table_row row = table_row(table, 0);
    size_t run_index = 0;
    const struct finding *finding = finding_of_row(table, &row, &run_index);
    struct text rest = {0};
    text_add(&rest, ": ");
    describe_brief_stake(table, &row, &frame->app->format, &rest);
    const size_t stake_length = rest.length;
    if (finding_hint(table, finding))
        text_printf(&rest, ". %s", finding_hint(table, finding));
    pen_write(&pen, "! ", frame->styles[ROLE_WARNING]);
    if (!is_of_whole_run(&frame->app->model))
        pen_write(&pen, "Whole run: ", frame->styles[ROLE_FAINT]);
    struct pen title = pen;
    title.end -= (int)stake_length;
    pen_write_elided(&title, finding->texts[FINDING_TITLE], frame->styles[ROLE_WARNING]);
    pen.x = title.x;
    if (!fits(&pen, &rest))
        text_truncate(&rest, stake_length);
    pen_write(&pen, text_string(&rest), PLAIN);
    text_free(&rest);
}

static const char *words_without_finding(const struct top_job *top)
{
    if (top->state == TOP_DONE && findings_are_blind(top->result))
        return "This profile holds too little to say what to fix; W says why";
    if (top->state == TOP_DONE)
        return top->result->comparison ? "No large change was found" : "Nothing large to fix was found";
    if (top->state == TOP_FAILED)
        return "The findings could not be worked out; W says why";
    return top->state == TOP_TOO_COSTLY ? "W looks for what to fix, which takes a while in a run of this size"
                                        : "Looking for what to fix...";
}

void draw_top_finding(const struct frame *frame, struct rect area)
{
    const struct top_job *top = &frame->app->model.top;
    const size_t count = top->state == TOP_DONE ? top->result->row_count : 0;
    struct pen pen = pen_in(frame->canvas, rect_inset(area, 1, 0), 0);
    char words[48];
    add_hotspot(frame, (struct hotspot){area, HOTSPOT_KEY, .value = (uint32_t)findings_view.binding.key});
    const char *excuse = top->state == TOP_DONE ? findings_excuse(top->result) : NULL;
    if (count == 0 && !excuse) {
        pen_write(&pen, words_without_finding(top), frame->styles[ROLE_FAINT]);
        return;
    }
    snprintf(words, sizeof words, count <= 1 || !is_of_whole_run(&frame->app->model) ? " why" : " all %zu", count);
    pen_write_right(&pen, words, frame->styles[ROLE_FAINT]);
    pen_write_right(&pen, (const char[]){' ', findings_view.binding.key, '\0'}, frame->styles[ROLE_KEY]);
    if (excuse)
        pen_write(&pen, excuse, PLAIN);
    else
        write_finding(frame, pen, top->result);
}

static int draw_paragraph(const struct frame *frame, struct rect area, int row, const char *label, const char *text,
                          struct style style)
{
    if (!text || row >= area.height || area.width <= LABEL_WIDTH)
        return row;
    struct pen pen = pen_in(frame->canvas, area, row);
    pen_write(&pen, label, frame->styles[ROLE_FAINT]);
    return draw_wrapped(frame, (struct rect){area.x + LABEL_WIDTH, area.y, area.width - LABEL_WIDTH, area.height}, row,
                        text, style);
}

static int rows_of(const struct frame *frame, struct rect area, const char *text)
{
    return text ? count_wrapped_rows(frame, area.width - LABEL_WIDTH, text) : 0;
}

/* Only the first is cut short; any other is left out if it does not fit. Returns the row after it. */
static int draw_card(const struct frame *frame, struct rect area, int row, const struct table *table, size_t position)
{
    const struct table_row own = table_row(table, position);
    size_t run_index = 0;
    const struct finding *finding = finding_of_row(table, &own, &run_index);
    const char *command = command_of_row(table, &own);
    const int rows = 1 + rows_of(frame, area, finding->texts[FINDING_EVIDENCE]) +
                     rows_of(frame, area, finding->texts[FINDING_ADVICE]);
    if (row > 0 && row + rows > area.height)
        return area.height;
    struct text stake = {0};
    struct pen pen = pen_in(frame->canvas, area, row);
    const bool is_first = row++ == 0;
    text_add(&stake, ": ");
    describe_stake(table, &own, &frame->app->format, &stake);
    pen_write(&pen, finding->texts[FINDING_TITLE], frame->styles[is_first ? ROLE_FOCUS : ROLE_HEADING]);
    if (fits(&pen, &stake))
        pen_write(&pen, text_string(&stake), frame->styles[ROLE_FAINT]);
    text_free(&stake);
    row = draw_paragraph(frame, area, row, "Evidence", finding->texts[FINDING_EVIDENCE], PLAIN);
    row = draw_paragraph(frame, area, row, "Advice", finding->texts[FINDING_ADVICE], PLAIN);
    /* Half a command is of no use. */
    if (is_first && row + rows_of(frame, area, command) <= area.height)
        row = draw_paragraph(frame, area, row, "Command", command, frame->styles[ROLE_FAINT]);
    return row + 1;
}

void draw_findings(const struct frame *frame, struct rect box, struct rect area)
{
    const struct pane *pane = &frame->app->model.panes[VIEW_FINDINGS];
    const int list_rows = (int)MIN(pane_row_count(pane) + 1, (size_t)MAX(area.height / 2 - 1, SHORTEST_LIST));
    struct rect cards = {area.x, area.y + list_rows + 1, MIN(area.width, WIDEST_TEXT), area.height - list_rows - 1};
    if (cards.height > 0) {
        area.height = list_rows;
        draw_rule(frame, area.x, cards.y - 1, area.width);
    }
    draw_table(frame, box, rect_inset(area, -1, 0), VIEW_FINDINGS);
    int row = 0;
    for (size_t position = pane->cursor; row < cards.height && position < pane_row_count(pane); position++)
        row = draw_card(frame, cards, row, pane->table, position);
}
