/* The top of the screen: the run, the busy time with the filters, and a bar for each run. */
#include <math.h>
#include <stdio.h>

#include "draw/parts.h"
#include "table/headline.h"

static void write_setting(const struct frame *frame, struct pen *pen, const char *label, const char *value,
                          uint32_t key)
{
    const int width = canvas_text_width(frame->canvas, label) + canvas_text_width(frame->canvas, value);
    if (width > pen_room(pen))
        return;
    pen_write_right(pen, value, frame->styles[ROLE_STRONG]);
    pen_write_right(pen, label, frame->styles[ROLE_FAINT]);
    add_hotspot(frame, (struct hotspot){{pen->end, pen->y, width, 1}, HOTSPOT_KEY, .value = key});
}

static void write_if_it_fits(struct pen *pen, const struct text *text, struct style style)
{
    if (text->length > 0 && canvas_text_width(pen->canvas, text_string(text)) + 2 <= pen_room(pen)) {
        pen->x += 2;
        pen_write(pen, text_string(text), style);
    }
}

static void write_warning_count(const struct frame *frame, struct pen *pen)
{
    const struct selected_runs *selected = &frame->app->model.selected;
    size_t warnings = 0;
    for (size_t run_index = 0; run_index < selected->count; run_index++) {
        const struct profile *run = selected->selections[run_index]->profile;
        for (size_t i = 0; i < run->notes.count; i++)
            warnings += run->notes.list[i].kind >= NOTE_WARNING;
    }
    if (warnings == 0)
        return;
    char text[48];
    snprintf(text, sizeof text, "  w: %zu warning%s", warnings, warnings == 1 ? "" : "s");
    const int end = pen->end;
    pen_write_right(pen, text, frame->styles[ROLE_WARNING]);
    add_hotspot(frame, (struct hotspot){{pen->end, pen->y, end - pen->end, 1}, HOTSPOT_KEY, .value = 'w'});
}

static void draw_run(const struct frame *frame, struct pen pen)
{
    const struct selection *selection = frame->app->model.selection;
    const struct profile *profile = selection->profile;
    pen_write(&pen, " gpuscope ", frame->styles[ROLE_BRAND]);
    pen.x++;
    pen.end--;
    write_warning_count(frame, &pen);
    pen_write_elided(&pen, profile->title, frame->styles[ROLE_STRONG]);
    const struct selected_runs *selected = &frame->app->model.selected;
    for (size_t run_index = 1; run_index < selected->count; run_index++) {
        pen_write(&pen, run_index == 1 ? " against " : ", ", frame->styles[ROLE_FAINT]);
        pen_write_elided(&pen, selected->selections[run_index]->profile->title, frame->styles[ROLE_STRONG]);
    }
    if (selected->count > 1)
        return;

    /* The count changes with the filters, so it gets room first. */
    struct text calls = {0};
    struct text gpus = {0};
    headline_calls(selection, &calls);
    headline_gpus(profile, &gpus);
    const int end = pen.end;
    pen.end -= (int)calls.length + 2;
    write_if_it_fits(&pen, &gpus, PLAIN);
    pen.end = end;
    write_if_it_fits(&pen, &calls, frame->styles[ROLE_FAINT]);
    text_free(&gpus);
    text_free(&calls);
}

/* "wall 5.25 ms vs 10.50 ms (+100.0%); " */
static void describe_compared_walls(const struct app *app, struct text *out)
{
    const struct selected_runs *selected = &app->model.selected;
    const struct filter *filter = &app->model.selection->filter;
    if (!filter->keeps_to_steps || filter_splits_steps(filter))
        return;
    const struct step_census *first = &selected->selections[0]->steps;
    text_add(out, "wall ");
    for (size_t run_index = 0; run_index < selected->count; run_index++) {
        const struct step_census *steps = &selected->selections[run_index]->steps;
        text_printf(out, "%s%s", run_index > 0 ? RUN_SEPARATOR : "",
                    format_time(cell_ratio(steps->wall, steps->count), &app->format).text);
        if (run_index > 0 && first->wall > 0 && steps->count > 0)
            text_printf(
                out, " (%+.1f%%)",
                100 * ((double)steps->wall * (double)first->count / (double)steps->count / (double)first->wall - 1));
    }
    text_add(out, "; ");
}

static void describe_compared_busy(const struct app *app, struct text *out)
{
    const struct selected_runs *selected = &app->model.selected;
    int64_t outside = 0;
    int64_t partial = 0;
    bool is_inferred = false;
    for (size_t run_index = 0; run_index < selected->count; run_index++) {
        outside += selected->selections[run_index]->steps.outside_calls;
        partial += selected->selections[run_index]->steps.partial;
        is_inferred |= profile_infers_steps(selected->selections[run_index]->profile);
    }
    describe_compared_walls(app, out);
    text_add(out, "busy time");
    if (app->model.selection->filter.keeps_to_steps)
        text_printf(out, " per %s%sstep", partial > 0 ? "partial " : "", is_inferred ? "inferred " : "");
    for (size_t run_index = 0; outside > 0 && run_index < selected->count; run_index++)
        text_printf(out, "%s%s", run_index == 0 ? "; in no step " : RUN_SEPARATOR,
                    format_time(cell_integer(selected->selections[run_index]->steps.outside_busy), &app->format).text);
}

/* Returns the room that is left. */
static struct pen draw_status(const struct frame *frame, struct pen pen)
{
    const struct app *app = frame->app;
    const struct model *model = &app->model;
    struct text busy = {0};
    const struct table *table = model->panes[VIEW_CATEGORIES].table;
    if (model->selected.count == 1)
        headline_busy(model->selection, &app->format, &busy);
    else
        describe_compared_busy(app, &busy);
    if (table)
        headline_steps(table, &app->format, &busy);
    pen.x++;
    pen.end--;
    pen_write(&pen, text_string(&busy), PLAIN);
    text_free(&busy);
    write_setting(frame, &pen, "  unit: ", time_unit_name(app->format.unit), 't');
    write_setting(frame, &pen, "  overlap: ", headline_overlap(model->runs->list[0].profile, model->overlap), 'o');
    const bool is_summing = model->query.job.is_active || model->change.job.is_active;
    if (is_summing || model->host.job.is_active) {
        pen.x += 2;
        pen_write(&pen, is_summing ? "working" : "reading ranges", frame->styles[ROLE_WARNING]);
    }
    pen.end--;
    return pen;
}

static void draw_filters(const struct frame *frame, struct pen *pen)
{
    if (filter_is_empty(&frame->app->model.filter))
        return;
    struct text text = {0};
    text_add(&text, "filter: ");
    filter_describe(&frame->app->model.filter, &text);
    const int width = MIN(canvas_text_width(frame->canvas, text_string(&text)), pen_room(pen) * 2 / 3);
    struct pen right = {pen->canvas, pen->end - width, pen->y, pen->end};
    pen_write(&right, text_string(&text), frame->styles[ROLE_FILTER]);
    pen->end -= width + 2;
    text_free(&text);
}

static double steps_of(const struct table *table, size_t run_index)
{
    return (double)MAX(table_of_run(table, run_index)->step_count, 1);
}

/* A bar for each run, all on one scale, after its busy time and how that changed. */
static void draw_runs(const struct frame *frame, struct rect area, const struct table *table)
{
    enum { FIGURES_WIDTH = 23 };
    const struct selected_runs *selected = &frame->app->model.selected;
    const double first = (double)selected->selections[0]->all.elapsed / steps_of(table, 0);
    double longest = 0;
    for (size_t run_index = 0; run_index < selected->count; run_index++)
        longest = fmax(longest, (double)span_of_bar(table_of_run(table, run_index)) / steps_of(table, run_index));
    for (size_t run_index = 0; run_index < selected->count && (int)run_index < area.height; run_index++) {
        const double busy = (double)selected->selections[run_index]->all.elapsed / steps_of(table, run_index);
        struct pen pen = pen_in(frame->canvas, area, (int)run_index);
        char text[sizeof(struct number_text) + 32];
        snprintf(text, sizeof text, "%-2zu%10s ", run_index + 1,
                 format_time(selected->selections[run_index]->profile->has_durations ? cell_real(busy) : ABSENT_CELL,
                             &frame->app->format)
                     .text);
        pen_write(&pen, text, frame->styles[ROLE_STRONG]);
        snprintf(text, sizeof text, "%+7.1f%%", 100 * (busy - first) / first);
        if (selected->selections[run_index]->all.tally.calls == 0) {
            pen_write(&pen, " nothing in this run passes the filters", frame->styles[ROLE_WARNING]);
            continue;
        }
        if (run_index > 0 && first > 0)
            pen_write(&pen, text, frame->styles[busy > first ? ROLE_RISE : ROLE_FALL]);
        pen.x = MIN(MAX(pen.x + 1, area.x + FIGURES_WIDTH), pen.end);
        draw_span_bar(frame, pen, run_index, longest * steps_of(table, run_index));
    }
}

void draw_header(const struct frame *frame, struct rect area)
{
    const struct table *table = frame->app->model.panes[VIEW_CATEGORIES].table;
    const struct rect inside = rect_inset(area, 1, 0);
    draw_run(frame, pen_in(frame->canvas, area, 0));
    struct pen status = draw_status(frame, pen_in(frame->canvas, area, 1));
    struct pen pen = pen_in(frame->canvas, inside, 2);
    draw_filters(frame, frame->app->model.selected.count > 1 ? &status : &pen);
    if (table && table->comparison)
        draw_runs(frame, (struct rect){inside.x, inside.y + 2, inside.width, inside.height - 2}, table);
    else if (table)
        draw_span_bar(frame, pen, 0, (double)span_of_bar(table));
}
