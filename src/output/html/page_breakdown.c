#include "output/html/page.h"

#include "base/array.h"
#include "base/utf8.h"

#include <stdlib.h>
#include <string.h>

enum { CHART_WIDTH = 1040, TOTAL_WIDTH = 90, RUN_HEIGHT = 54, LABEL_HEIGHT = 18, BAR_HEIGHT = 28, LETTER_WIDTH = 7 };

/* The rows of one category. */
struct band {
    const char *name;
    const struct breakdown_row *first, *end;
    int64_t longest; /* in any one run */
};

struct drawing {
    const struct breakdown *breakdown;
    const struct format *format;
    struct band *bands; /* the largest first, and idle time last */
    size_t count;
    struct text *out;
};

/* NO_VALUE if the run has nothing in the category. */
static int64_t elapsed_in(const struct band *band, size_t run)
{
    int64_t sum = NO_VALUE;
    for (const struct breakdown_row *row = band->first; row < band->end; row++)
        sum = row->run == run ? MAX(sum, 0) + row->elapsed : sum;
    return sum;
}

static bool is_idle(const struct band *band)
{
    return strcmp(band->name, IDLE_NAME) == 0;
}

static int compare_bands(const void *first, const void *second)
{
    const struct band *a = first;
    const struct band *b = second;
    if (is_idle(a) != is_idle(b))
        return is_idle(a) - is_idle(b);
    return a->longest != b->longest ? COMPARE(b->longest, a->longest) : strcmp(a->name, b->name);
}

static void find_bands(struct drawing *drawing)
{
    const struct breakdown *breakdown = drawing->breakdown;
    for (size_t i = 0; i < breakdown->row_count; i++) {
        const struct breakdown_row *row = &breakdown->rows[i];
        if (i == 0 || row->category != row[-1].category)
            drawing->bands[drawing->count++] =
                (struct band){.name = breakdown_text(breakdown, row->category), .first = row};
        drawing->bands[drawing->count - 1].end = row + 1;
    }
    for (struct band *band = drawing->bands; band < drawing->bands + drawing->count; band++) {
        for (size_t run = 0; run < breakdown->run_count; run++)
            band->longest = MAX(band->longest, elapsed_in(band, run));
    }
    qsort(drawing->bands, drawing->count, sizeof *drawing->bands, compare_bands);
}

static const char *label_of(const struct drawing *drawing, size_t run)
{
    return breakdown_text(drawing->breakdown, drawing->breakdown->runs[run].label);
}

static void add_name(const struct drawing *drawing, size_t place)
{
    text_printf(drawing->out, "<i style=\"background:%s\"></i>", page_color(drawing->bands[place].name, place));
    page_text(drawing->bands[place].name, drawing->out);
}

static void add_bar(const struct drawing *drawing, size_t run, double pixels_per_ns)
{
    struct text *out = drawing->out;
    const int64_t total = drawing->breakdown->runs[run].total;
    const size_t top = run * RUN_HEIGHT + LABEL_HEIGHT;
    const size_t baseline = top + BAR_HEIGHT / 2 + 4;
    double x = 0;
    text_printf(out, "<text y=\"%zu\">", top - 5);
    page_wrap("", label_of(drawing, run), "</text>\n", out);
    for (size_t place = 0; place < drawing->count; place++) {
        const struct band *band = &drawing->bands[place];
        const int64_t elapsed = elapsed_in(band, run);
        if (elapsed <= 0)
            continue;
        const double width = (double)elapsed * pixels_per_ns;
        const struct number_text share = number_percent(elapsed, total);
        text_printf(out, "<g><rect x=\"%.2f\" y=\"%zu\" width=\"%.2f\" height=\"%d\" fill=\"%s\"/>", x, top, width,
                    BAR_HEIGHT, page_color(band->name, place));
        page_wrap("<title>", band->name, "", out);
        text_printf(out, ": %s, ", format_time(cell_integer(elapsed), drawing->format).text);
        page_wrap("", share.text, "</title>", out);
        const int letters = (int)width / LETTER_WIDTH - 2 - utf8_width(band->name, false);
        if (letters >= 0) {
            text_printf(out, "<text class=\"on\" x=\"%.2f\" y=\"%zu\">", x + 6, baseline);
            page_text(band->name, out);
            page_wrap(" ", letters > (int)strlen(share.text) ? share.text : "", "</text>", out);
        }
        text_add(out, "</g>\n");
        x += width;
    }
    text_printf(out, "<text x=\"%.2f\" y=\"%zu\">%s</text>\n", x + 8, baseline,
                format_time(cell_integer(total), drawing->format).text);
}

static void add_chart(const struct drawing *drawing)
{
    const struct breakdown *breakdown = drawing->breakdown;
    struct text *out = drawing->out;
    int64_t longest = 1;
    for (size_t run = 0; run < breakdown->run_count; run++)
        longest = MAX(longest, breakdown->runs[run].total);
    const size_t height = breakdown->run_count * RUN_HEIGHT;
    text_printf(out,
                "<h2>Time by category</h2>\n<svg role=\"img\" aria-label=\"Stacked bars\" viewBox=\"0 0 %d %zu\" "
                "width=\"%d\" height=\"%zu\">\n",
                CHART_WIDTH, height, CHART_WIDTH, height);
    for (size_t run = 0; run < breakdown->run_count; run++)
        add_bar(drawing, run, (CHART_WIDTH - TOTAL_WIDTH) / (double)longest);
    text_add(out, "</svg>\n<p class=\"legend\">");
    for (size_t place = 0; place < drawing->count; place++) {
        text_add(out, "<span>");
        add_name(drawing, place);
        text_add(out, "</span> ");
    }
    text_add(out, "</p>\n");
}

static void add_seconds(int64_t ns, struct text *out)
{
    text_printf(out, "<td>%s</td>", ns == NO_VALUE ? "-" : number_scaled(ns, time_unit_scale(TIME_S), 6).text);
}

static void add_table(const struct drawing *drawing)
{
    const struct breakdown *breakdown = drawing->breakdown;
    struct text *out = drawing->out;
    text_add(
        out,
        "<h2>Seconds by category and run</h2>\n<div class=\"wide\"><table><thead><tr><th class=\"t\">Category</th>");
    for (size_t run = 0; run < breakdown->run_count; run++)
        page_wrap("<th class=\"run\">", label_of(drawing, run), "</th>", out);
    text_add(out, "</tr></thead><tbody>\n");
    for (size_t place = 0; place < drawing->count; place++) {
        text_add(out, "<tr><td style=\"text-align:left\">");
        add_name(drawing, place);
        text_add(out, "</td>");
        for (size_t run = 0; run < breakdown->run_count; run++)
            add_seconds(elapsed_in(&drawing->bands[place], run), out);
        text_add(out, "</tr>\n");
    }
    text_add(out, "</tbody><tfoot><tr><td class=\"t\">total_elapsed_sec</td>");
    for (size_t run = 0; run < breakdown->run_count; run++)
        add_seconds(breakdown->runs[run].total, out);
    text_add(out, "</tr></tfoot></table></div>\n");
}

static void add_kernels(const struct drawing *drawing, size_t place)
{
    const struct breakdown *breakdown = drawing->breakdown;
    const struct band *band = &drawing->bands[place];
    const bool has_runs = breakdown->run_count > 1;
    struct text *out = drawing->out;
    text_add(out, "<details><summary>");
    add_name(drawing, place);
    text_printf(
        out,
        " <small>%s%s</small></summary><div "
        "class=\"wide\"><table>\n<tr>%s<th>Elapsed</th><th>Share</th><th>Calls</th><th class=\"t\">Kernel</th></tr>\n",
        has_runs ? "up to " : "", format_time(cell_integer(band->longest), drawing->format).text,
        has_runs ? "<th class=\"t\">Run</th>" : "");
    for (const struct breakdown_row *row = band->first; row < band->end; row++) {
        text_add(out, "<tr>");
        if (has_runs)
            page_wrap("<td class=\"t\">",
                      row == band->first || row->run != row[-1].run ? label_of(drawing, row->run) : "", "</td>", out);
        text_printf(out, "<td>%s</td>", format_time(cell_integer(row->elapsed), drawing->format).text);
        page_wrap("<td>", number_percent(row->elapsed, breakdown->runs[row->run].total).text, "</td>", out);
        text_printf(out, "<td>%s</td>", number_count(row->calls).text);
        page_wrap("<td class=\"t\" title=\"", breakdown_text(breakdown, row->name), "\">", out);
        page_wrap("", breakdown_text(breakdown, drawing->format->full_names ? row->name : row->short_name),
                  "</td></tr>\n", out);
    }
    text_add(out, "</table></div></details>\n");
}

void page_breakdown(const struct breakdown *breakdown, const struct format *format, bool with_table, struct text *out)
{
    struct drawing drawing = {breakdown, format, array_new(breakdown->row_count, sizeof *drawing.bands), 0, out};
    out->failed |= !drawing.bands;
    if (!drawing.bands)
        return;
    find_bands(&drawing);
    add_chart(&drawing);
    if (with_table)
        add_table(&drawing);
    text_add(out, "<h2>Kernels by category</h2>\n");
    for (size_t place = 0; place < drawing.count; place++) {
        if (!is_idle(&drawing.bands[place]))
            add_kernels(&drawing, place);
    }
    free(drawing.bands);
}
