/* The two panes about the kernel under the cursor: its name, rule and figures; and a histogram of its durations. */
#include <string.h>

#include "draw/facts.h"
#include "draw/parts.h"

enum { LABEL_WIDTH = 7, FIGURE_GAP = 3 };

/* Returns how many rows they took. */
static int draw_figures(const struct frame *frame, struct rect area, uint32_t kernel)
{
    struct figure figures[KERNEL_FIGURE_COUNT];
    kernel_figures(frame->app, kernel, figures);
    int value_width = 9;
    for (size_t i = 0; i < KERNEL_FIGURE_COUNT; i++)
        value_width = MAX(value_width, (int)strlen(figures[i].value.text));
    const int stride = LABEL_WIDTH + value_width + FIGURE_GAP;
    const int fitting = MIN(MAX((area.width + FIGURE_GAP) / stride, 1), 3);
    /* Pairs stay together: side by side in two columns, one above the other in three. */
    const int rows = KERNEL_FIGURE_COUNT / fitting;
    for (int i = 0; i < KERNEL_FIGURE_COUNT; i++) {
        struct pen pen = pen_in(frame->canvas, area, fitting == 3 ? i % rows : i / fitting);
        pen.x += (fitting == 3 ? i / rows : i % fitting) * stride;
        pen.end = MIN(pen.end, pen.x + LABEL_WIDTH + value_width);
        pen_write_right(&pen, figures[i].value.text, frame->styles[ROLE_STRONG]);
        pen_write(&pen, figures[i].label, frame->styles[ROLE_FAINT]);
    }
    return rows;
}

void draw_kernel(const struct frame *frame, struct rect area)
{
    const struct model *model = &frame->app->model;
    const uint32_t kernel = model_current_kernel(model);
    if (kernel == NO_KERNEL) {
        draw_box(frame, area, 0, "Kernel", false);
        return;
    }
    const struct kernel *names = &model_current_run(model)->profile->kernels[kernel];
    const struct rect inside = rect_inset(draw_box(frame, area, 0, names->short_name, false), 1, 0);
    draw_run_note(frame, area, model_current_run_index(model));
    const int spacing = inside.height >= 8;
    int used = draw_figures(frame, inside, kernel) + spacing;

    const uint32_t category = model_current_run(model)->categories->verdicts[kernel].category;
    struct text verdict = {0};
    text_add(&verdict, "  ");
    describe_verdict(model_current_run(model), kernel, &verdict);
    struct pen pen = pen_in(frame->canvas, inside, used++);
    pen_write(&pen, model_current_run(model)->categories->rules->categories[category], category_style(frame, category));
    pen_write(&pen, text_string(&verdict), PLAIN);
    text_free(&verdict);

    draw_wrapped(frame, inside, used + spacing, names->name, frame->styles[ROLE_FAINT]);
}

struct histogram {
    const struct distribution *distribution;
    struct rect plot;
    int bar_count, bar_width;
};

static int bar_of_bin(const struct histogram *histogram, size_t bin)
{
    return (int)bin * histogram->bar_count / DISTRIBUTION_BINS;
}

static int bar_of(const struct histogram *histogram, int64_t duration)
{
    return bar_of_bin(histogram, distribution_bin(histogram->distribution, duration));
}

static void draw_bars(const struct frame *frame, const struct histogram *histogram, struct style color, int lit_bar)
{
    uint64_t counts[DISTRIBUTION_BINS] = {0};
    uint64_t tallest = 1;
    for (size_t bin = 0; bin < DISTRIBUTION_BINS; bin++) {
        uint64_t *count = &counts[bar_of_bin(histogram, bin)];
        *count += histogram->distribution->bins[bin];
        tallest = MAX(tallest, *count);
    }
    const struct rect plot = histogram->plot;
    for (int x = 0; x < histogram->bar_count * histogram->bar_width; x++) {
        /* Rounded up, so that a lone outlier shows. */
        const int bar = x / histogram->bar_width;
        const uint64_t eighths = (counts[bar] * (uint64_t)plot.height * 8 + tallest - 1) / tallest;
        canvas_column(frame->canvas, plot.x + x, plot.y + plot.height - 1, (int)eighths,
                      bar == lit_bar ? frame->styles[ROLE_STRONG] : color);
    }
}

static void draw_axis(const struct frame *frame, const struct histogram *histogram)
{
    const struct distribution *distribution = histogram->distribution;
    const struct rect axis = {histogram->plot.x, histogram->plot.y + histogram->plot.height,
                              histogram->bar_count * histogram->bar_width, 2};
    draw_rule(frame, axis.x, axis.y, axis.width);
    struct pen labels = pen_in(frame->canvas, axis, 1);
    pen_write(&labels, format_time(cell_integer(distribution->shortest), &frame->app->format).text,
              frame->styles[ROLE_FAINT]);
    labels.x++;
    if (distribution->longest > distribution->shortest)
        pen_write_right(&labels, format_time(cell_integer(distribution->longest), &frame->app->format).text,
                        frame->styles[ROLE_FAINT]);

    /* Each mark is named on the axis itself, on whichever side has room. */
    const struct {
        int64_t duration;
        const char *name;
    } marks[] = {{distribution->middle[0], "median"}, {distribution->p99, "p99"}};
    int free_from = axis.x;
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const int x = axis.x + bar_of(histogram, marks[i].duration) * histogram->bar_width + histogram->bar_width / 2;
        const int length = (int)strlen(marks[i].name);
        const bool fits_left = x - length >= free_from;
        if (x < free_from || (!fits_left && x + length >= axis.x + axis.width))
            continue;
        struct pen pen = {frame->canvas, fits_left ? x - length : x + 1, axis.y, axis.x + axis.width};
        canvas_symbol(frame->canvas, x, axis.y, SYMBOL_MARK, frame->styles[ROLE_HEADING]);
        pen_write(&pen, marks[i].name, frame->styles[ROLE_FAINT]);
        free_from = MAX(pen.x, x + 1);
    }
}

void draw_durations(const struct frame *frame, struct rect area)
{
    const struct model *model = &frame->app->model;
    const uint32_t kernel = model_current_kernel(model);
    const struct distribution *distribution = kernel != NO_KERNEL ? known_distribution(model, kernel) : NULL;
    const bool is_logarithmic = distribution && distribution->is_logarithmic;
    struct rect inside =
        rect_inset(draw_box(frame, area, 0, is_logarithmic ? "Durations (log scale)" : "Durations", false), 1, 0);
    if (!distribution || inside.height < 3 || inside.width < 8)
        return;
    if (distribution->count == 0) {
        struct pen pen = pen_in(frame->canvas, inside, 1);
        pen_write(&pen, "Not in this profile", frame->styles[ROLE_FAINT]);
        return;
    }
    inside.height -= 2;
    /* Wide panes get wide bars: more than some fifty would show only noise. */
    const int bar_width = inside.width / 64 + 1;
    const struct histogram histogram = {distribution, inside, inside.width / bar_width, bar_width};
    struct table_row dispatch;
    const bool has_dispatch =
        model->focus == VIEW_DISPATCHES && pane_current_row(&model->panes[VIEW_DISPATCHES], &dispatch);
    draw_bars(frame, &histogram, category_style(frame, model_current_run(model)->categories->verdicts[kernel].category),
              has_dispatch ? bar_of(&histogram, dispatch.sums.tally.total) : -1);
    draw_axis(frame, &histogram);
}
