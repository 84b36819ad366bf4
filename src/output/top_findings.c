/* The first few findings, for the end of a text and the top of a page. */

#include "base/array.h"
#include "output/html/page.h"
#include "output/writers.h"
#include "views/findings.h"
#include "views/views.h"

enum { TOP_COUNT = 3 };

/* It does not ask the cache, since what is printed must not depend on that. */
static bool are_cheap(const struct table *table)
{
    struct findings_cost cost = {0};
    for (size_t run_index = table_has_baseline(table); run_index < table_run_count(table); run_index++)
        findings_add_cost(table_of_run(table, run_index)->selection->profile, &cost);
    return findings_cost_is_small(&cost);
}

/* The view that was asked for is whole without them, so any failure but a cancellation becomes a sentence. */
static bool make_table(const struct table *own, const struct export *export, const struct progress *progress,
                       struct table **out, struct text *remarks, struct error *err)
{
    struct export whole = *export;
    whole.view.scope = whole.view.baseline = (struct scope){.kind = SCOPE_ALL};
    if (export_table(own->selection, &whole, &findings_view, progress, out, err)) {
        summarise_findings(*out, &export->format, remarks);
        return true;
    }
    text_printf(remarks, "The findings could not be worked out: %s\n", err->message);
    return err->kind != ERROR_CANCELLED && err->kind != ERROR_NO_MEMORY;
}

static const char *heading_of(const struct table *own)
{
    return own->comparison && !table_has_baseline(own) ? "What explains the change" : "What to fix";
}

static void add_count_of_rest(const struct table *table, struct text *out)
{
    if (table && table->row_count > TOP_COUNT)
        text_printf(out, "--view findings has %zu more.\n", table->row_count - TOP_COUNT);
}

bool write_text_findings(const struct table *own, const struct export *export, struct sink *sink, struct error *err)
{
    struct table *table = NULL;
    struct text lines = {0};
    struct text remarks = {0};
    if (!are_cheap(own)) {
        text_add(&sink->buffer, "\n--view findings says what to fix.\n");
        return true;
    }
    const bool ok = make_table(own, export, sink->progress, &table, &remarks, err);
    if (table && table->row_count > 0)
        text_printf(&lines, "%s (--view findings has the evidence):\n", heading_of(own));
    for (size_t position = 0, run_index = 0; table && position < MIN(table->row_count, TOP_COUNT); position++) {
        const struct table_row row = table_row(table, position);
        const struct finding *finding = finding_of_row(table, &row, &run_index);
        text_printf(&lines, "%zu. %s: ", position + 1, finding->texts[FINDING_TITLE]);
        describe_stake(table, &row, &export->format, &lines);
        if (finding_hint(table, finding))
            text_printf(&lines, ". %s", finding_hint(table, finding));
        text_add(&lines, ".\n");
    }
    add_count_of_rest(table, &lines);
    if (!table || table->row_count == 0)
        text_add(&lines, text_string(&remarks));
    text_add_char(&sink->buffer, '\n');
    write_text_lines(&lines, "", &export->format, &sink->buffer);
    text_free(&remarks);
    table_free(table);
    return ok;
}

static void add_item(const struct table *table, const struct table_row *row, const struct format *format,
                     struct text *out)
{
    size_t run_index = 0;
    const struct finding *finding = finding_of_row(table, row, &run_index);
    struct text stake = {0};
    describe_stake(table, row, format, &stake);
    page_wrap("<li><strong>", finding->texts[FINDING_TITLE], "</strong>", out);
    page_wrap(": ", text_string(&stake), "", out);
    if (finding->texts[FINDING_EVIDENCE])
        page_wrap("<p>", finding->texts[FINDING_EVIDENCE], "</p>", out);
    if (finding->texts[FINDING_ADVICE])
        page_wrap("<div>", finding->texts[FINDING_ADVICE], "</div>", out);
    text_add(out, "</li>\n");
    out->failed |= stake.failed;
    text_free(&stake);
}

bool write_html_findings(const struct table *own, const struct export *export, struct sink *sink, struct error *err)
{
    struct text *out = &sink->buffer;
    struct table *table = NULL;
    struct text remarks = {0};
    const bool ok = make_table(own, export, sink->progress, &table, &remarks, err);
    const size_t count = table ? MIN(table->row_count, own->view.type == &findings_view ? SIZE_MAX : TOP_COUNT) : 0;
    page_wrap("<h2>", heading_of(own), count > 0 ? "</h2>\n<ol>\n" : "</h2>\n", out);
    for (size_t position = 0; position < count; position++) {
        const struct table_row row = table_row(table, position);
        add_item(table, &row, &export->format, out);
    }
    text_add(out, count > 0 ? "</ol>\n" : "");
    if (own->view.type != &findings_view)
        add_count_of_rest(table, &remarks);
    page_paragraphs(&remarks, out);
    table_free(table);
    return ok;
}
