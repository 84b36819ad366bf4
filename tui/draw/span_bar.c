/* A run's whole span as one bar: the categories in their pane's order, each with its hidden part shaded, and then the
 * idle time. */
#include <math.h>
#include <string.h>

#include "draw/parts.h"

struct bar {
    const struct frame *frame;
    int left, y, width;
    double whole;
    int64_t stacked;
};

int64_t span_of_bar(const struct table *categories)
{
    const struct selection *selection = categories->selection;
    const int64_t idle = selection_idle(selection, categories->view.shows_idle ? categories->view.wall_ns : NO_VALUE);
    return selection->all.elapsed + MAX(idle, 0);
}

static struct pen take_part(struct bar *bar, int64_t time)
{
    const int x = bar->left + (int)lround((double)bar->stacked / bar->whole * bar->width);
    bar->stacked += time;
    return (struct pen){bar->frame->canvas, x, bar->y,
                        bar->left + (int)lround((double)bar->stacked / bar->whole * bar->width)};
}

static void fill(struct pen pen, enum symbol symbol, struct style style)
{
    for (int x = pen.x; x < pen.end; x++)
        canvas_symbol(pen.canvas, x, pen.y, symbol, style);
}

/* Writes the label if it fits with `margin` cells on each side. Frees it either way. */
static bool write_label(struct pen pen, int margin, struct style style, struct text *label)
{
    const bool fits = canvas_text_width(pen.canvas, text_string(label)) + 2 * margin <= pen_room(&pen);
    pen.x += margin;
    if (fits)
        pen_write(&pen, text_string(label), style);
    text_free(label);
    return fits;
}

static void draw_exposed(struct pen pen, const char *name, struct style style, size_t position)
{
    const bool has_color = style.foreground >= COLOR_FIRST_INDEXED;
    struct text label = {0};
    style.attributes = has_color ? ATTRIBUTE_REVERSE : 0;
    if (!has_color)
        fill(pen, position % 2 ? SYMBOL_DARK : SYMBOL_SOLID, style);
    canvas_tint(pen.canvas, (struct rect){pen.x, pen.y, pen_room(&pen), 1}, style);
    text_printf(&label, has_color ? " %s" : " %s ", name);
    write_label(pen, !has_color, style, &label);
}

static void draw_hidden(struct pen pen, const char *name, struct style style, int64_t hidden, int64_t span)
{
    struct text label = {0};
    fill(pen, SYMBOL_LIGHT, style);
    text_printf(&label, " %s, hidden by other work: %s ", name, number_percent(hidden, span).text);
    if (write_label(pen, 1, style, &label))
        return;
    text_printf(&label, " %s, hidden ", name);
    write_label(pen, 1, style, &label);
}

/* Under a filter on the work, the GPU may well be busy in the rest. */
static void draw_rest(const struct frame *frame, struct pen pen, const struct table *table, int64_t idle)
{
    const char *words = filter_splits_steps(&table->selection->filter) ? "idle or filtered out" : "idle";
    struct text label = {0};
    fill(pen, SYMBOL_DOT, frame->styles[ROLE_IDLE]);
    text_printf(&label, " %s %s ", words, number_percent(idle, span_of_bar(table)).text);
    const int spare = pen_room(&pen) - (int)label.length;
    if (spare >= 0) /* or the label would take on the dots' colour */
        canvas_clear(pen.canvas, (struct rect){pen.x + spare / 2, pen.y, (int)label.length, 1},
                     frame->styles[ROLE_TEXT]);
    write_label(pen, MAX(spare / 2, 0), frame->styles[2 * idle > span_of_bar(table) ? ROLE_STRONG : ROLE_FAINT],
                &label);
    if (spare < 0 && pen_room(&pen) >= (int)strlen(words) + 1)
        pen_write_right(&pen, words, frame->styles[ROLE_FAINT]);
}

void draw_span_bar(const struct frame *frame, struct pen pen, size_t run_index, double whole)
{
    const struct table *table = frame->app->model.panes[VIEW_CATEGORIES].table;
    const struct table *own = table_of_run(table, run_index);
    struct bar bar = {frame, pen.x, pen.y, pen_room(&pen), whole, 0};
    if (!(whole > 0)) {
        fill(pen, SYMBOL_DOT, frame->styles[ROLE_IDLE]);
        return;
    }
    for (size_t position = 0; position < table->row_count; position++) {
        const struct table_row shown = table_row(table, position);
        struct table_row row;
        if (shown.index == IDLE_ROW || !table_row_of_run(table, &shown, run_index, &row))
            continue;
        const char *name = table_cell(own, &row, own->name_column).text;
        const int64_t exposed = own->selection->profile->has_starts
                                    ? own->selection->category_sums[row.category].exposed
                                    : row.sums.elapsed;
        const struct pen solid = take_part(&bar, exposed);
        const struct pen shaded = take_part(&bar, row.sums.elapsed - exposed);
        draw_exposed(solid, name, category_style(frame, row.index), position);
        draw_hidden(shaded, name, category_style(frame, row.index), row.sums.elapsed - exposed, span_of_bar(own));
        if (shaded.end > solid.x)
            add_hotspot(frame, (struct hotspot){{solid.x, solid.y, shaded.end - solid.x, 1},
                                                HOTSPOT_ROW,
                                                VIEW_CATEGORIES,
                                                (uint32_t)position});
    }
    const int64_t idle = span_of_bar(own) - bar.stacked;
    const struct pen rest = take_part(&bar, idle);
    draw_rest(frame, rest, own, idle);
    add_hotspot(frame, (struct hotspot){{rest.x, rest.y, pen_room(&rest), 1}, HOTSPOT_VIEW, VIEW_IDLE, 0});
}
