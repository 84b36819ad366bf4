/* The four small panes of counters on the main screen, for the row under the cursor. */
#include <stdio.h>
#include <string.h>

#include "draw/facts.h"
#include "draw/parts.h"
#include "views/missing.h"

enum {
    FIRST_KEY = '5', /* opens the first pane, and the next digits the others */
    PADDED_FROM_WIDTH = 27,
    ALIGNED_FROM_WIDTH = 30,
    CAPTION_WIDTH = 33,
    WORDY_FROM_WIDTH = 50,
    CHANGE_WIDTH = 8,
    SHORTEST_GAUGE = 6,
    WRAPPING_LOSS = 12, /* columns that a wrapped line may leave unused */
};

static const struct {
    enum metric_block block;
    const char *title;
} panes[BLOCK_PANE_COUNT] = {
    {BLOCK_COMPUTE, "Compute"}, {BLOCK_MEMORY, "Memory"}, {BLOCK_OCCUPANCY, "Occupancy"}, {BLOCK_ROOFLINE, "Roofline"}};

static const char *pane_label(const struct table *table, const struct reading *reading, enum metric_block block)
{
    const struct metric *metric = &table->view.counters.metrics->list[reading->source];
    return metric->block == block ? metric->definition->texts[KEY_PANE] : NULL;
}

/* Of the run whose row is under the cursor. NULL while it is being made. */
static const struct table *table_of_blocks(const struct model *model)
{
    const struct table *of_all_runs = model->panes[VIEW_METRICS].table;
    return of_all_runs ? table_of_scope(of_all_runs) : NULL;
}

/* NULL unless a baseline has that metric, and is not itself under the cursor. */
static const struct reading *baseline_of(const struct model *model, const struct reading *reading)
{
    const struct table *both = model->panes[VIEW_METRICS].table;
    if (!table_has_baseline(both) ||
        (both->view.scope.kind == both->view.baseline.kind && both->view.scope.index == both->view.baseline.index))
        return NULL;
    const struct readings *readings = table_readings(table_of_run(both, 0));
    for (size_t i = 0; i < readings->count; i++) {
        if (readings->list[i].source == reading->source)
            return &readings->list[i];
    }
    return NULL;
}

/* Says what the figures below it rest on, where that is not counters. */
static void draw_source(const struct frame *frame, struct pen pen, const struct table *table, enum metric_source source)
{
    const struct readings *readings = table_readings(table);
    const bool is_wide = pen_room(&pen) >= CAPTION_WIDTH;
    struct text words = {0};
    if (source == SOURCE_SAMPLES)
        text_printf(&words, "%s sample%s", number_count(readings->sampled.samples).text,
                    readings->sampled.samples == 1 ? "" : "s");
    else if (!is_wide && 1000 * (double)readings->estimated_total >= 995 * (double)readings->total)
        text_add(&words, "from shapes");
    else
        text_printf(&words, is_wide ? "estimates from shapes, for %.0f%%" : "shapes cover %.0f%%",
                    100 * (double)readings->estimated_total / (double)MAX(readings->total, 1));
    pen_write(&pen, text_string(&words), frame->styles[ROLE_HEADING]);
    text_free(&words);
}

/* The width of the labels and values that are aligned. In a narrow pane, only percentages are aligned. */
static int width_before_gauges(const struct frame *frame, struct rect area, const struct table *table,
                               enum metric_block block)
{
    int label_width = 0;
    int value_width = 0;
    for (size_t i = 0, rows = 0; i < table_readings(table)->count && rows < (size_t)area.height; i++) {
        const struct reading *reading = &table_readings(table)->list[i];
        const char *label = pane_label(table, reading, block);
        rows += label != NULL;
        if (label && !reading->text && (reading->peak == 100 || area.width >= ALIGNED_FROM_WIDTH)) {
            label_width = MAX(label_width, canvas_text_width(frame->canvas, label));
            value_width = MAX(value_width, (int)strlen(spell_reading(table, reading, true, &frame->app->format).text));
        }
    }
    return label_width + value_width;
}

/* Draws a metric whose value is text. Its label is dropped first when room is short. */
static void draw_words(const struct frame *frame, struct pen pen, const char *label, const char *text)
{
    const int width = canvas_text_width(frame->canvas, text);
    if (strcmp(label, "verdict") != 0 && canvas_text_width(frame->canvas, label) + 1 + width <= pen_room(&pen)) {
        pen_write(&pen, label, frame->styles[ROLE_FAINT]);
        pen.x++;
    }
    /* "mostly compute" reads better than "mostly compute-bound" cut short. */
    char brief[64];
    if (width > pen_room(&pen) && string_ends_with(text, "-bound") && strlen(text) < sizeof brief) {
        snprintf(brief, sizeof brief, "%.*s", (int)(strlen(text) - strlen("-bound")), text);
        text = brief;
    }
    pen_write(&pen, text, frame->styles[ROLE_STRONG]);
}

/* Returns the rows used. */
static int draw_readings(const struct frame *frame, struct rect area, const struct table *table,
                         enum metric_block block, struct style style)
{
    const struct readings *readings = table_readings(table);
    const int shared_width = width_before_gauges(frame, area, table, block);
    int row = 0;
    enum metric_source last_source = SOURCE_COUNTERS;
    for (size_t i = 0; i < readings->count && row < area.height; i++) {
        const struct reading *reading = &readings->list[i];
        const char *label = pane_label(table, reading, block);
        if (!label)
            continue;
        const enum metric_source source = table->view.counters.metrics->list[reading->source].table->source;
        if (source != last_source && source != SOURCE_COUNTERS)
            draw_source(frame, pen_in(frame->canvas, area, row++), table, source);
        last_source = source;
        if (row == area.height)
            break;
        struct pen pen = pen_in(frame->canvas, area, row++);
        if (reading->text) {
            draw_words(frame, pen, label, reading->text);
            continue;
        }
        struct pen gauge = pen;
        const struct number_text value = spell_reading(table, reading, true, &frame->app->format);
        const int own_width = canvas_text_width(frame->canvas, label) + (int)strlen(value.text);
        pen.end = MIN(pen.end, pen.x + 1 + MAX(shared_width, own_width));
        gauge.x = pen.end + 1;
        pen_write_right(&pen, value.text, PLAIN);
        pen.end--;
        /* A unit says more than a letter of the label would. */
        if (pen_room(&pen) > 2 || canvas_text_width(frame->canvas, label) <= pen_room(&pen))
            pen_write(&pen, label, frame->styles[ROLE_FAINT]);
        const struct reading *baseline = baseline_of(&frame->app->model, reading);
        /* Where the two do not fit, the tick says the most. */
        if (baseline && pen_room(&gauge) >= CHANGE_WIDTH + (isfinite(reading->peak) ? SHORTEST_GAUGE : 0)) {
            struct pen change = gauge;
            pen_write_right(&change, spell_change(table, baseline, reading).text, frame->styles[ROLE_FAINT]);
            gauge.end -= CHANGE_WIDTH;
        }
        draw_gauge(frame, gauge, reading, baseline, style);
    }
    return row;
}

/* Draws why a block has no measurements, below its `used` rows. `why` may be truncated. */
static void draw_reason(const struct frame *frame, struct rect area, int used, struct text *why, char key,
                        bool has_cure)
{
    if ((int)why->length > (area.width - WRAPPING_LOSS) * (area.height - used)) {
        /* Half a command is of no use. */
        text_truncate(why, strcspn(text_string(why), ",:"));
        text_printf(why, "; %c %s", key, has_cure ? "shows how" : "says why");
    }
    const int blank_rows = used > 0 && used + 4 < area.height ? 1 : 0;
    draw_wrapped(frame, area, used + blank_rows, why->length > 0 || used > 0 ? text_string(why) : "not for copies",
                 frame->styles[ROLE_FAINT]);
}

static void draw_block_pane(const struct frame *frame, struct rect area, size_t number)
{
    const struct model *model = &frame->app->model;
    const enum metric_block block = panes[number].block;
    const char key = (char)(FIRST_KEY + number);
    const struct rect inside =
        rect_inset(draw_box(frame, area, key, panes[number].title, false), area.width >= PADDED_FROM_WIDTH ? 1 : 0, 0);
    add_hotspot(frame, (struct hotspot){area, HOTSPOT_KEY, .value = (uint32_t)key});
    const struct table *table = table_of_blocks(model);
    if (!table || table_readings(table)->calls == 0)
        return;

    const struct scope scope = model->panes[VIEW_METRICS].table->view.scope;
    struct text text = {0};
    const struct table *points = model->panes[VIEW_ROOFLINE].table;
    const struct roof_point *point = block == BLOCK_ROOFLINE ? model_current_point(model) : NULL;
    if (point && points) {
        draw_roofline_plot(frame, inside, table_roofline(table_of_run(points, model_current_run_index(model))), point);
        describe_point_kind(model, point, area.width < WORDY_FROM_WIDTH, &text);
        draw_box_note(frame, area, text_string(&text));
        text_free(&text);
        return;
    }
    const int used = draw_readings(frame, inside, table, block, scope_style(frame, scope));
    if (!table_explain_missing(table, block, &text))
        draw_reason(frame, inside, used, &text, key, table->view.counters.metrics->line != LINE_RDNA);
    else if (block == BLOCK_ROOFLINE && points)
        draw_wrapped(frame, inside, used,
                     table_roofline(points)->count > 0 ? "no point for this kernel; 8 has the others"
                                                       : "no point: no such work was counted",
                     frame->styles[ROLE_FAINT]);
    text_free(&text);

    if (block == BLOCK_COMPUTE)
        scope_describe(table->view.scope, table->selection, &text);
    else if (model->selected.count > 1)
        draw_run_note(frame, area, scope.run_index);
    else if (block == BLOCK_MEMORY && model->runs->list[0].profile->is_joined)
        text_printf(&text, " %s measured",
                    number_percent(table_readings(table)->measured_total, table_readings(table)->total).text);
    if (text.length > 0)
        draw_box_note(frame, area, text_string(&text) + 1);
    text_free(&text);
}

static bool has_figures(const struct model *model, const struct table *table, enum metric_block block)
{
    const struct readings *readings = table_readings(table);
    bool has_any = block == BLOCK_ROOFLINE && model_current_point(model);
    for (size_t i = 0; !has_any && i < readings->count; i++)
        has_any = pane_label(table, &readings->list[i], block) != NULL;
    return has_any;
}

void find_empty_blocks(struct app *app)
{
    const struct model *model = &app->model;
    const struct table *table = table_of_blocks(model);
    if (!table || !model->panes[VIEW_ROOFLINE].table || view_types[model->focus]->group != GROUP_MAIN)
        return;
    unsigned empty = 0;
    for (size_t number = 0; number < BLOCK_PANE_COUNT; number++)
        empty |= (unsigned)!has_figures(model, table, panes[number].block) << number;
    /* With no pane to give their room to, each says what it lacks. What is about to come keeps its room. */
    app->empty_blocks =
        empty == (1U << BLOCK_PANE_COUNT) - 1 || (table->view.is_early && model_is_working(model)) ? 0 : empty;
}

static void draw_empty_blocks(const struct frame *frame, struct rect area)
{
    const struct table *table = table_of_blocks(&frame->app->model);
    struct pen pen = pen_in(frame->canvas, rect_inset(area, 1, 0), 0);
    unsigned blocks = 0;
    for (size_t number = 0; number < BLOCK_PANE_COUNT; number++) {
        if (!(frame->app->empty_blocks >> number & 1))
            continue;
        const int x = pen.x;
        pen_write(&pen, (const char[]){(char)(FIRST_KEY + number), ' ', '\0'}, frame->styles[ROLE_KEY]);
        pen_write(&pen, panes[number].title, PLAIN);
        add_hotspot(frame,
                    (struct hotspot){{x, area.y, pen.x - x, 1}, HOTSPOT_KEY, .value = (uint32_t)(FIRST_KEY + number)});
        pen.x += 2;
        blocks |= 1U << panes[number].block;
    }
    if (table && table_readings(table)->calls > 0)
        pen_write(&pen, table_brief_lack(table, blocks), frame->styles[ROLE_FAINT]);
}

void draw_block_panes(const struct frame *frame, const struct layout *layout)
{
    for (size_t number = 0; number < BLOCK_PANE_COUNT; number++) {
        if (rect_can_hold_a_box(layout->blocks[number]))
            draw_block_pane(frame, layout->blocks[number], number);
    }
    if (layout->empty_blocks.height > 0)
        draw_empty_blocks(frame, layout->empty_blocks);
}
