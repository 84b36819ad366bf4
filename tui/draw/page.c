/* Sets a page in a box in the middle of the screen, and scrolls it. */
#include "draw/page.h"

#include "draw/parts.h"

enum { WIDEST_PAGE = 116, LABEL_GAP = 2 };

/* Sets paragraphs first..end in `area`, from its row `row`, which may lie above it. Returns the row after them. */
static int set_paragraphs(const struct frame *frame, const struct page *page, size_t first, size_t end,
                          struct rect area, int row)
{
    int label_width = 0;
    for (size_t i = first; i < end; i++)
        label_width = MAX(label_width, canvas_text_width(frame->canvas, page->paragraphs[i].label));
    const int indent = MIN(label_width + LABEL_GAP, area.width / 2);
    for (const struct paragraph *paragraph = page->paragraphs + first; paragraph < page->paragraphs + end;
         paragraph++) {
        const char *rest = paragraph->text;
        do {
            /* Rows out of sight are set too, above the canvas, since they decide where the next one starts. */
            struct pen pen = {frame->canvas, area.x, row >= 0 && row < area.height ? area.y + row : -1,
                              area.x + indent};
            if (rest == paragraph->text)
                pen_write(&pen, paragraph->label, frame->styles[paragraph->label_role]);
            pen.x = area.x + (*paragraph->label ? indent : 0);
            pen.end = area.x + area.width;
            rest = pen_write_wrapped(&pen, rest, frame->styles[paragraph->text_role]);
            row++;
        } while (*rest);
    }
    return row;
}

static int set_page(const struct frame *frame, const struct page *page, struct rect area, int row)
{
    enum { TWO_COLUMN_WIDTH = 72, COLUMN_GAP = 2 };
    if (page->second_column == 0 || area.width < TWO_COLUMN_WIDTH)
        return set_paragraphs(frame, page, 0, page->count, area, row);
    const struct rect left = {area.x, area.y, area.width / 2 - COLUMN_GAP, area.height};
    const struct rect right = {area.x + area.width / 2, area.y, area.width - area.width / 2, area.height};
    const int left_end = set_paragraphs(frame, page, 0, page->second_column, left, row);
    /* Skips the blank line before the heading that opens the column. */
    const int right_end = set_paragraphs(frame, page, page->second_column + 1, page->after_columns, right, row);
    return set_paragraphs(frame, page, page->after_columns, page->count, area, MAX(left_end, right_end));
}

void draw_page(const struct frame *frame, struct rect area)
{
    struct app *app = frame->app;
    struct page page = {0};
    page_compose(app, &page);

    const int width = MIN(area.width, WIDEST_PAGE);
    const int rows = set_page(frame, &page, (struct rect){0, 0, width - 4, 0}, 0);
    /* Where it would leave only a ragged strip of the panes, it covers them. */
    const int height = width == area.width || rows + 6 > area.height ? area.height : rows + 2;
    const struct rect box = {area.x + (area.width - width) / 2, area.y + (area.height - height) / 3, width, height};
    canvas_clear(frame->canvas, box, frame->styles[ROLE_TEXT]);
    const struct rect inside = rect_inset(draw_box(frame, box, 0, page.title, true), 1, 0);
    app->page_height = inside.height;
    app->page_top = MIN(app->page_top, MAX(rows - inside.height, 0));
    set_page(frame, &page, inside, -app->page_top);
    draw_box_note(frame, box, app->page_top + inside.height < rows ? "Down for more, Esc closes" : "Esc closes");
    page_free(&page);
}
