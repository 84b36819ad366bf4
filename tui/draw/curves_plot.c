/* The three occupancy curves side by side, as columns, with the launch's own point marked. */
#include <stdio.h>
#include <string.h>

#include "draw/parts.h"
#include "views/curves.h"

enum { AXIS_WIDTH = 5, GAP = 2, TEXT_ROWS = 3 };

static const struct occupancy_step *step_at(const struct occupancy_curve *curve, double amount)
{
    const struct occupancy_step *step = curve->steps;
    while (step + 1 < curve->steps + curve->step_count && amount > step->to)
        step++;
    return step;
}

/* The nearest step with more warps; NULL if there is none. */
static const struct occupancy_step *next_better(const struct occupancy_curve *curve, double *amount)
{
    const struct occupancy_step *own = step_at(curve, curve->own);
    const struct occupancy_step *best = NULL;
    for (const struct occupancy_step *step = curve->steps; step < curve->steps + curve->step_count; step++) {
        const double nearest = step < own ? step->to : fmin(step->to, ceil(step->from / 32) * 32);
        if (step->warps > own->warps && (!best || fabs(nearest - curve->own) < fabs(*amount - curve->own))) {
            best = step;
            *amount = nearest;
        }
    }
    return best;
}

static struct number_text spell_share(const struct occupancy_curve *curve, const struct occupancy_step *step)
{
    return format_measure(round(100 * step->warps / curve->max_warps), "%", &(struct format){.decimals = 0});
}

static void draw_captions(const struct frame *frame, struct rect area, const char *name,
                          const struct occupancy_curve *curve)
{
    char words[192];
    struct pen pen = pen_in(frame->canvas, area, 0);
    snprintf(words, sizeof words, "%s %s: ", name, number_count((int64_t)curve->own).text);
    pen_write(&pen, words, frame->styles[ROLE_HEADING]);
    pen_write(&pen, spell_share(curve, step_at(curve, curve->own)).text, frame->styles[ROLE_STRONG]);
    double amount = 0;
    const struct occupancy_step *better = next_better(curve, &amount);
    if (better)
        snprintf(words, sizeof words, "%s would give %s", number_count((int64_t)amount).text,
                 spell_share(curve, better).text);
    pen = pen_in(frame->canvas, area, 1);
    pen_write(&pen, better ? words : "no change would gain", better ? PLAIN : frame->styles[ROLE_FAINT]);
}

static void draw_curve(const struct frame *frame, struct rect area, const struct occupancy_curve *curve,
                       struct style style)
{
    const double last = fmax(curve->steps[curve->step_count - 1].to, curve->own);
    const int rows = area.height - TEXT_ROWS;
    const int own = (int)fmin(fmax(ceil(curve->own / last * area.width) - 1, 0), area.width - 1);
    for (int x = 0; x < area.width; x++) {
        const struct occupancy_step *step = step_at(curve, x == own ? curve->own : (x + 0.5) / area.width * last);
        canvas_column(frame->canvas, area.x + x, area.y + area.height - 2,
                      (int)ceil(fmin(step->warps / curve->max_warps, 1) * rows * 8),
                      x == own ? frame->styles[ROLE_STRONG] : style);
    }
    const int y = area.y + area.height - 1;
    const struct number_text end = number_count((int64_t)last);
    struct pen pen = pen_in(frame->canvas, area, area.height - 1);
    draw_rule(frame, area.x, y, area.width);
    pen_write(&pen, "0", frame->styles[ROLE_FAINT]);
    /* The mark must not take a digit's place. */
    pen.end = own < area.width - (int)strlen(end.text) ? pen.end : area.x + own;
    if (own < area.width - (int)strlen(end.text) || own == area.width - 1)
        pen_write_right(&pen, end.text, frame->styles[ROLE_FAINT]);
    canvas_symbol(frame->canvas, area.x + own, y, SYMBOL_ASCENDING, frame->styles[ROLE_STRONG]);
}

void draw_curves(const struct frame *frame, struct rect area, const struct table *table)
{
    const int width = (area.width - AXIS_WIDTH + GAP) / RESOURCE_COUNT - GAP;
    if (width < 4 || area.height <= TEXT_ROWS)
        return;
    struct pen top = {frame->canvas, area.x, area.y + 2, area.x + AXIS_WIDTH - 1};
    struct pen bottom = {frame->canvas, area.x, area.y + area.height - 2, top.end};
    pen_write_right(&bottom, "0%", frame->styles[ROLE_FAINT]);
    pen_write_right(&top, "100%", frame->styles[ROLE_FAINT]);
    for (enum occupancy_resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        const struct occupancy_curve *curve = &table_curves(table)[resource];
        const struct rect own = {area.x + AXIS_WIDTH + (int)resource * (width + GAP), area.y, width, area.height};
        if (curve->step_count == 0)
            continue;
        draw_captions(frame, own, curve_resource_name(table, resource), curve);
        draw_curve(frame, own, curve, scope_style(frame, table->view.scope));
    }
}
