/* The roofline: work per second against work per byte, both on log scales, in braille dots or in ASCII.
 * Peaks belong to a launch and a data type, so the roofs are those of the chosen point, among points of its kind. */
#include <stdio.h>
#include <string.h>

#include "draw/parts.h"

enum { BRAILLE_BLANK = 0x2800, UPPER_FOUR_DOTS = 0x1b, LOWER_FOUR_DOTS = 0xe4 };
enum {
    DOTS_ACROSS = 2,
    DOTS_DOWN = 4,
    Y_LABEL_WIDTH = 5,
    ROOMY_HEIGHT = 9,
    ROOMY_WIDTH = 60,
    NAMED_FROM_WIDTH = 36,
    MOST_SLOPE_ROWS = 32,
    MOST_LEVELS = 8,
    LONG_LABEL = 16,
};

struct axis {
    double low, high; /* powers of ten */
    int dots;
};

struct plot {
    const struct frame *frame;
    struct rect area; /* inside the axes */
    struct axis x, y;
    struct rect taken[3 * (MOST_LEVELS + 2)]; /* by each point's mark, its name and its roof's label */
    size_t taken_count;
};

static void include(struct axis *axis, double value)
{
    if (value > 0 && isfinite(value)) {
        axis->low = fmin(axis->low, log10(value));
        axis->high = fmax(axis->high, log10(value));
    }
}

/* -1 off the axis. */
static int dot_on(const struct axis *axis, double value)
{
    const double place = (log10(value) - axis->low) / (axis->high - axis->low) * axis->dots;
    return place >= 0 && place < axis->dots ? (int)place : -1;
}

/* `y` counts upwards. A point takes a cell for itself, and a line adds its dot to the line that is there. */
static void put_dots(const struct plot *plot, int x, int y, bool is_point, char ascii, struct style style)
{
    static const uint32_t bits[DOTS_DOWN][DOTS_ACROSS] = {{0x40, 0x80}, {0x04, 0x20}, {0x02, 0x10}, {0x01, 0x08}};
    if (x < 0 || y < 0)
        return;
    struct canvas *canvas = plot->frame->canvas;
    const int column = plot->area.x + x / DOTS_ACROSS;
    const int row = plot->area.y + plot->area.height - 1 - y / DOTS_DOWN;
    const uint32_t present = canvas_code(canvas, column, row);
    uint32_t code =
        (present >> 8 == BRAILLE_BLANK >> 8 ? present : BRAILLE_BLANK) | bits[y % DOTS_DOWN][x % DOTS_ACROSS];
    if (is_point)
        code = BRAILLE_BLANK | (y % DOTS_DOWN < 2 ? LOWER_FOUR_DOTS : UPPER_FOUR_DOTS);
    canvas_clear(canvas, (struct rect){column, row, 1, 1}, plot->frame->styles[ROLE_TEXT]);
    canvas_put(canvas, column, row, canvas->ascii ? (uint32_t)ascii : code, style);
}

static void draw_roof(const struct plot *plot, const struct roof_point *point, struct style style)
{
    /* In half dots, so that a steep slope has no gaps. */
    for (int step = 0; step < plot->x.dots * 2; step++) {
        struct roof_point along = *point;
        along.intensity = pow(10, plot->x.low + (plot->x.high - plot->x.low) * (step + 0.5) / (plot->x.dots * 2));
        const double roof =
            isnan(along.peak_bytes) ? along.peak_flops : fmin(along.peak_flops, along.intensity * along.peak_bytes);
        put_dots(plot, step / 2, dot_on(&plot->y, roof), false, roof == along.peak_flops ? '-' : '/', style);
    }
}

/* "10k", "0.01", "1e-5" */
static struct number_text spell_power(int exponent)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    struct number_text text;
    if (exponent >= 0 && exponent < 3 * (int)COUNT_OF(prefixes))
        snprintf(text.text, sizeof text.text, "%.0f%s", pow(10, exponent % 3), prefixes[exponent / 3]);
    else if (exponent >= -2 && exponent < 0)
        snprintf(text.text, sizeof text.text, "%g", pow(10, exponent));
    else
        snprintf(text.text, sizeof text.text, "1e%d", exponent);
    return text;
}

static void draw_axes(const struct plot *plot)
{
    struct canvas *canvas = plot->frame->canvas;
    const struct style faint = plot->frame->styles[ROLE_FAINT];
    const struct rect area = plot->area;
    const int below = area.y + area.height;
    for (int y = area.y; y < below; y++)
        canvas_symbol(canvas, area.x - 1, y, SYMBOL_VERTICAL, plot->frame->styles[ROLE_BORDER]);
    canvas_symbol(canvas, area.x - 1, below, SYMBOL_BOTTOM_LEFT, plot->frame->styles[ROLE_BORDER]);
    draw_rule(plot->frame, area.x, below, area.width);

    for (int exponent = (int)ceil(plot->y.low), used = below; exponent < plot->y.high; exponent++) {
        const int row = below - 1 - MAX(dot_on(&plot->y, pow(10, exponent)), 0) / DOTS_DOWN;
        struct pen pen = {canvas, area.x - Y_LABEL_WIDTH, row, area.x - 1};
        if (row < used)
            pen_write_right(&pen, spell_power(exponent).text, faint);
        used = row;
    }
    struct pen pen = {canvas, area.x, below, area.x + area.width};
    if (area.width >= 20)
        pen_write_right(&pen, area.width >= 40 ? " FLOP/byte" : " F/B", faint);
    for (int exponent = (int)ceil(plot->x.low); exponent < plot->x.high; exponent++) {
        const int column = area.x + MAX(dot_on(&plot->x, pow(10, exponent)), 0) / DOTS_ACROSS;
        const struct number_text label = spell_power(exponent);
        if (column < pen.x || column + 1 + (int)strlen(label.text) > pen.end)
            continue;
        canvas_symbol(canvas, column, below, SYMBOL_MARK, faint);
        pen.x = column + 1;
        pen_write(&pen, label.text, faint);
        pen.x++;
    }
}

static int row_of(const struct plot *plot, double flops)
{
    return plot->area.y + plot->area.height - 1 - MAX(dot_on(&plot->y, flops), 0) / DOTS_DOWN;
}

static bool is_blank(const struct canvas *canvas, struct rect row)
{
    for (int x = row.x; x < row.x + row.width; x++) {
        if (canvas_code(canvas, x, row.y) != ' ')
            return false;
    }
    return true;
}

static void take(struct plot *plot, struct rect place)
{
    if (plot->taken_count < COUNT_OF(plot->taken))
        plot->taken[plot->taken_count++] = place;
}

/* Labels keep a column apart. */
static bool is_free(const struct plot *plot, struct rect place)
{
    for (const struct rect *other = plot->taken; other < plot->taken + plot->taken_count; other++) {
        if (other->y == place.y && other->x <= place.x + place.width && place.x <= other->x + other->width)
            return false;
    }
    return rect_contains(plot->area, place.x, place.y) && rect_contains(plot->area, place.x + place.width - 1, place.y);
}

/* Writes it at the first of the places that is blank, or else at the first that hides no other label or mark. */
static void put_label(struct plot *plot, const char *text, const struct rect *places, size_t count, struct style style)
{
    for (size_t i = 0; i < 2 * count; i++) {
        const struct rect place = places[i % count];
        if (!is_free(plot, place) || (i < count && !is_blank(plot->frame->canvas, place)))
            continue;
        canvas_clear(plot->frame->canvas, place, plot->frame->styles[ROLE_TEXT]);
        struct pen pen = pen_in(plot->frame->canvas, place, 0);
        pen_write_elided(&pen, text, style);
        take(plot, place);
        return;
    }
}

static int column_of(const struct plot *plot, double intensity)
{
    return plot->area.x + MAX(dot_on(&plot->x, intensity), 0) / DOTS_ACROSS;
}

/* "dram 320 GB/s". A small plot has no room for the name. */
static int write_roof_label(const struct plot *plot, const char *name, double peak, const char *unit, struct text *out)
{
    const struct number_text value = format_measure(peak, unit, &plot->frame->app->format);
    const int length = (int)strcspn(name, "_");
    const bool has_room = (int)(strlen(name) + strlen(value.text)) < plot->area.width * 2 / 3;
    if (plot->area.width >= NAMED_FROM_WIDTH)
        text_printf(out, "%.*s ", has_room ? (int)strlen(name) : length, name);
    text_add(out, value.text);
    return canvas_text_width(plot->frame->canvas, text_string(out));
}

static void label_ceiling(struct plot *plot, const struct roof_point *point, struct style style)
{
    struct text label = {0};
    const char *name = point_data_type(model_current_run(&plot->frame->app->model)->metrics, point);
    const int width = write_roof_label(plot, name, point->peak_flops, "FLOP/s", &label);
    const int x = plot->area.x + plot->area.width - width;
    const int row = row_of(plot, point->peak_flops);
    if (!isnan(point->peak_flops))
        put_label(plot, text_string(&label),
                  (const struct rect[]){{x, row - 1, width, 1}, {x, row + 1, width, 1}, {x, row, width, 1}}, 3, style);
    text_free(&label);
}

/* Beside the slope, as near its top as there is room. Few points lie above the roof, so its left comes first. */
static void label_slope(struct plot *plot, const struct roof_point *point, struct style style)
{
    struct rect places[2 * MOST_SLOPE_ROWS];
    struct text label = {0};
    const char *name = point_level(model_current_run(&plot->frame->app->model)->metrics, point);
    const int width = write_roof_label(plot, name, point->peak_bytes, "byte/s", &label);
    const int bottom = plot->area.y + plot->area.height;
    const int top = isnan(point->peak_flops) ? plot->area.y : row_of(plot, point->peak_flops) + 1;
    size_t count = 0;
    for (int side = 0; side < 2; side++) {
        for (int row = top; row < MIN(bottom, top + MOST_SLOPE_ROWS); row++) {
            /* The slope enters a row at its lower edge on the left, and leaves it at its upper edge. */
            const double height =
                plot->y.low + (plot->y.high - plot->y.low) * (bottom - row - 1 + side) / plot->area.height;
            const int dot = dot_on(&plot->x, pow(10, height) / point->peak_bytes);
            if (dot >= 0)
                places[count++] = (struct rect){plot->area.x + dot / DOTS_ACROSS + (side ? 1 : -width), row, width, 1};
        }
    }
    put_label(plot, text_string(&label), places, count, style);
    text_free(&label);
}

static void mark_point(struct plot *plot, const struct roof_point *point, enum symbol symbol, struct style style)
{
    const struct rect place = {column_of(plot, point->intensity), row_of(plot, point->flops), 1, 1};
    canvas_symbol(plot->frame->canvas, place.x, place.y, symbol, style);
    take(plot, place);
}

/* Beside it, or else just below or above. A long name seldom has room there, and may go lower. */
static void label_point(struct plot *plot, const struct roof_point *point, const char *name, struct style style)
{
    const int x = column_of(plot, point->intensity);
    const int y = row_of(plot, point->flops);
    const int width = MIN(canvas_text_width(plot->frame->canvas, name),
                          MIN(MAX(plot->area.width * 2 / 3, 8), MIN(plot->area.width, 40)));
    const int under = MAX(MIN(x, plot->area.x + plot->area.width - width), plot->area.x);
    const struct rect places[] = {{x + 2, y, width, 1},     {under, y + 1, width, 1}, {x - 1 - width, y, width, 1},
                                  {under, y - 1, width, 1}, {under, y + 2, width, 1}, {under, y + 3, width, 1},
                                  {under, y + 4, width, 1}};
    put_label(plot, name, places, COUNT_OF(places) - (width < LONG_LABEL ? 2 : 0), style);
}

/* Estimates give a kernel one point, so those of all types share a plot, and a slope. */
static bool is_of_a_kind(const struct roof_point *a, const struct roof_point *b)
{
    return (a->work == b->work || point_is_estimated(a)) && a->traffic == b->traffic;
}

static bool is_other_level(const struct roof_point *point, const struct roof_point *chosen)
{
    return point != chosen && point->kernel == chosen->kernel && point->dispatch == chosen->dispatch &&
           point->work == chosen->work;
}

/* At the same level: of the same data type, or else of the one with the most work. NULL if there is none. */
static const struct roof_point *find_baseline(const struct roofline *roofline, const struct roof_point *chosen)
{
    const struct roof_point *best = NULL;
    for (const struct roof_point *point = roofline->points;
         !chosen->is_baseline && point < roofline->points + roofline->count && point->is_baseline; point++) {
        if (point->traffic == chosen->traffic &&
            (!best || point->work == chosen->work || (best->work != chosen->work && point->flops > best->flops)))
            best = point;
    }
    return best;
}

/* Returns the highest roof of the points in sight, as a point. */
static struct roof_point fit_axes(struct plot *plot, const struct roofline *roofline, const struct roof_point *chosen,
                                  bool shows_levels)
{
    const struct roof_point *baseline = find_baseline(roofline, chosen);
    struct roof_point least = *chosen;
    struct roof_point most = *chosen;
    for (const struct roof_point *point = roofline->points; point < roofline->points + roofline->count; point++) {
        if (is_of_a_kind(point, chosen) || point == baseline || (shows_levels && is_other_level(point, chosen))) {
            least.intensity = MIN(least.intensity, point->intensity);
            least.flops = MIN(least.flops, point->flops);
            most.intensity = MAX(most.intensity, point->intensity);
            most.flops = MAX(most.flops, point->flops);
            most.peak_flops = point_is_estimated(point) ? fmax(most.peak_flops, point->peak_flops) : most.peak_flops;
        }
    }
    const double ridge = most.peak_flops / chosen->peak_bytes;
    const double across[] = {least.intensity / 3, most.intensity * 3, ridge / 30, ridge * 10};
    const double up[] = {least.flops / 2, most.flops * 2, chosen->peak_flops / 30, most.peak_flops};
    plot->x = (struct axis){HUGE_VAL, -HUGE_VAL, plot->area.width * DOTS_ACROSS};
    plot->y = (struct axis){HUGE_VAL, -HUGE_VAL, plot->area.height * DOTS_DOWN};
    for (size_t i = 0; i < COUNT_OF(across); i++) {
        include(&plot->x, across[i]);
        include(&plot->y, up[i]);
    }
    plot->y.high += (plot->y.high - plot->y.low) * 1.2 / plot->area.height; /* a row for the ceiling's label */
    return most;
}

/* After the points, since a number that has lost a digit is another number. */
static void annotate(struct plot *plot, const struct roofline *roofline, const struct roof_point *chosen,
                     bool shows_levels)
{
    const struct frame *frame = plot->frame;
    const struct run *run = model_current_run(&frame->app->model);
    const struct style color = category_style(frame, run->categories->verdicts[chosen->kernel].category);
    const struct roof_point *baseline = find_baseline(roofline, chosen);
    const struct roof_point *levels[MOST_LEVELS];
    size_t count = 0;
    for (const struct roof_point *point = roofline->points; shows_levels && point < roofline->points + roofline->count;
         point++) {
        if (is_other_level(point, chosen) && count < COUNT_OF(levels))
            levels[count++] = point;
    }
    for (size_t i = 0; i < count; i++)
        mark_point(plot, levels[i], SYMBOL_LEVEL, color);
    if (baseline)
        mark_point(plot, baseline, SYMBOL_BASELINE, frame->styles[ROLE_HEADING]);
    mark_point(plot, chosen, SYMBOL_TARGET, style_over(color, frame->styles[ROLE_STRONG]));
    label_ceiling(plot, chosen, PLAIN);
    label_slope(plot, chosen, PLAIN);
    for (size_t i = 0; i < count; i++)
        label_point(plot, levels[i], point_level(run->metrics, levels[i]), frame->styles[ROLE_FAINT]);
    label_point(plot, chosen, run->profile->kernels[chosen->kernel].short_name, frame->styles[ROLE_STRONG]);
    if (baseline)
        label_point(plot, baseline, "baseline", frame->styles[ROLE_HEADING]);
    for (size_t i = 0; i < count; i++)
        label_slope(plot, levels[i], frame->styles[ROLE_FAINT]);
}

void draw_roofline_plot(const struct frame *frame, struct rect area, const struct roofline *roofline,
                        const struct roof_point *chosen)
{
    struct plot plot = {.frame = frame,
                        .area = {area.x + Y_LABEL_WIDTH, area.y, area.width - Y_LABEL_WIDTH, area.height - 1}};
    if (plot.area.width < 6 || plot.area.height < 2)
        return;
    const struct roof_point *const end = roofline->points + roofline->count;
    const bool shows_levels = plot.area.height >= ROOMY_HEIGHT && plot.area.width >= ROOMY_WIDTH;
    const struct roof_point most = fit_axes(&plot, roofline, chosen, shows_levels);
    if (!(plot.x.low < plot.x.high && plot.y.low < plot.y.high))
        return;

    draw_axes(&plot);
    for (const struct roof_point *point = roofline->points; shows_levels && point < end; point++) {
        if (is_other_level(point, chosen))
            draw_roof(&plot, point, frame->styles[ROLE_BORDER]);
    }
    if (most.peak_flops > chosen->peak_flops)
        draw_roof(&plot, &most, frame->styles[ROLE_BORDER]);
    draw_roof(&plot, chosen, frame->styles[ROLE_HEADING]);
    const struct verdict *verdicts = model_current_run(&frame->app->model)->categories->verdicts;
    struct style color = PLAIN;
    for (const struct roof_point *point = roofline->points, *last = NULL; point < end; point++) {
        if (!is_of_a_kind(point, chosen))
            continue;
        color = last && last->kernel == point->kernel ? color : category_style(frame, verdicts[point->kernel].category);
        put_dots(&plot, dot_on(&plot.x, point->intensity), dot_on(&plot.y, point->flops), true, 'o', color);
        last = point;
    }
    annotate(&plot, roofline, chosen, shows_levels);
}
