#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "draw/facts.h"
#include "draw/page.h"
#include "input/actions.h"
#include "metrics/explain.h"
#include "table/headline.h"
#include "terminal/keys.h"

static void add_styled(struct page *page, const char *label, enum role label_role, const char *text,
                       enum role text_role)
{
    const struct paragraph paragraph = {strdup(label), strdup(text), label_role, text_role};
    if (paragraph.label && paragraph.text &&
        array_reserve(&page->paragraphs, &page->capacity, page->count + 1, sizeof paragraph)) {
        page->paragraphs[page->count++] = paragraph;
        return;
    }
    free(paragraph.label);
    free(paragraph.text);
}

static void add_fact(struct page *page, const char *label, const char *text)
{
    add_styled(page, label, ROLE_FAINT, text, ROLE_TEXT);
}

/* Empties `text`. */
static void add_written_fact(struct page *page, const char *label, struct text *text)
{
    add_fact(page, label, text_string(text));
    text_free(text);
}

static void add_heading(struct page *page, const char *heading)
{
    if (page->count > 0)
        add_fact(page, "", "");
    add_styled(page, "", ROLE_TEXT, heading, ROLE_HEADING);
}

static void compose_help(struct page *page)
{
    static const char *const terms[][2] = {
        {"Elapsed", "GPU time with overlap counted once: it goes to whichever dispatch started first."},
        {"Exposed", "Time in which this category ran and no other did."},
        {"Total", "The plain sum of durations."},
        {"Filters", "Every sum is worked out afresh, so what is filtered out hides nothing."},
        {"Mouse", "Click a row to select it and again to open it. Click a heading to sort. The wheel scrolls."},
    };
    page->title = "Help";
    const struct action *const end = actions + action_count;
    for (const struct action *action = actions; action < end;) {
        const struct action *first = action;
        if (first->heading && page->second_column == 0 && first - actions >= end - first)
            page->second_column = page->count;
        if (first->heading)
            add_heading(page, first->heading);
        struct text keys = {0};
        action = action_spell_keys(first, &keys);
        add_styled(page, text_string(&keys), ROLE_KEY, first->help, ROLE_TEXT);
        text_free(&keys);
    }
    page->after_columns = page->count;
    add_heading(page, "Terms");
    for (size_t i = 0; i < COUNT_OF(terms); i++)
        add_styled(page, terms[i][0], ROLE_STRONG, terms[i][1], ROLE_TEXT);
}

/* Every column, also those that the pane had no room for. Times come in the user's unit and exactly. */
static void add_columns(const struct app *app, const struct table *table, const struct table_row *row,
                        struct page *page)
{
    for (size_t column = 0; column < table->layout->column_count; column++) {
        const struct column *definition = &table->layout->columns[column];
        const struct cell cell = table_cell(table, row, column);
        const bool is_kernel_name = strcmp(definition->id, "kernel") == 0;
        struct text text = {0};
        if (cell.kind == CELL_ABSENT || is_kernel_name)
            continue;
        if (cell.kind == CELL_TEXT)
            text_add(&text, cell.text);
        else if (definition->quantity == QUANTITY_PERCENT)
            text_printf(&text, "%s%%", cell_shown(cell, definition->quantity, &app->format).digits.text);
        else if (quantity_is_time(definition->quantity))
            text_printf(&text, "%-14s", format_time(cell, &app->format).text);
        else
            text_add(&text, cell_shown(cell, definition->quantity, &app->format).digits.text);
        if (quantity_is_time(definition->quantity) && cell.kind == CELL_INTEGER && app->format.unit != TIME_NS)
            text_printf(&text, "  %s ns", number_count(cell.integer).text);
        add_written_fact(page, strcmp(definition->title, "%") == 0 ? "Share" : definition->title, &text);
    }
}

static void add_kernel(const struct workload *run, uint32_t kernel, struct page *page)
{
    const struct rule *rule = run->categories->verdicts[kernel].rule;
    struct text verdict = {0};
    describe_verdict(run, kernel, &verdict);
    add_fact(page, "", "");
    add_written_fact(page, "Rule", &verdict);
    if (rule)
        add_styled(page, "Pattern", ROLE_FAINT, rule->expression, ROLE_FAINT);
}

/* The kernel's selected, measured launch with the most time; NULL if it has none. */
static const struct launch *main_launch(const struct selection *selection, uint32_t kernel)
{
    const struct profile *profile = selection->profile;
    const struct launch *best = NULL;
    for (const struct launch *launch = profile->launches; launch < profile->launches + profile->launch_count;
         launch++) {
        if (launch->is_measured && selection->group_selected[launch->group] &&
            profile->groups[launch->group].kernel == kernel && (!best || launch->total > best->total))
            best = launch;
    }
    return best;
}

/* The verdict, and what the profiler's own rules said. */
static void add_advice(const struct app *app, const struct table_row *row, struct page *page)
{
    const struct model *model = &app->model;
    const struct selection *selection = model->sides.selections[row->side];
    const struct profile *profile = selection->profile;
    const struct table *metrics = model->focus <= VIEW_DISPATCHES ? model->panes[VIEW_METRICS].table : NULL;
    for (size_t i = 0; metrics && i < metrics->readings.count; i++) {
        const struct reading *reading = &metrics->readings.list[i];
        if (reading->text)
            add_styled(page, metrics->view.metrics->list[reading->source].name, ROLE_FAINT, reading->text, ROLE_STRONG);
    }
    const bool is_dispatch = model->focus == VIEW_DISPATCHES;
    const struct launch *launch =
        is_dispatch ? &profile->launches[profile->dispatch_launches[row->index]] : main_launch(selection, row->kernel);
    const struct counters *counters = &profile->counters;
    bool has_heading = false;
    for (size_t i = 0; launch && i < counters->advice_count; i++) {
        const struct advice *advice = &counters->advice[i];
        if (advice->row != launch->first_row)
            continue;
        if (!has_heading)
            add_heading(page, is_dispatch ? "Nsight Compute's advice" : "Nsight Compute's advice on its main launch");
        has_heading = true;
        struct text title = {0};
        text_add(&title, counters_text(counters, advice->title));
        if (advice->speedup_pct > 0)
            text_printf(&title, " (could save %.0f%%)", advice->speedup_pct);
        add_fact(page, "", "");
        add_styled(page, "", ROLE_TEXT, text_string(&title), ROLE_STRONG);
        add_fact(page, "", counters_text(counters, advice->text));
        text_free(&title);
    }
}

static void add_quantiles(const struct app *app, uint32_t kernel, struct page *page)
{
    struct figure figures[KERNEL_FIGURE_COUNT];
    kernel_figures(app, kernel, figures);
    add_fact(page, "Median", figures[FIGURE_MEDIAN].value.text);
    add_fact(page, "p99", figures[FIGURE_P99].value.text);
}

static void add_streams(const struct profile *profile, uint32_t gpu, struct page *page)
{
    enum { MOST_LISTED = 200 };
    struct text streams = {0};
    int64_t previous = NO_VALUE;
    for (int listed = 0; listed <= MOST_LISTED; listed++) {
        int64_t next = INT64_MAX;
        for (const struct group *group = profile->groups; group < profile->groups + profile->group_count; group++)
            next = group->gpu == gpu && group->stream > previous ? MIN(next, group->stream) : next;
        if (next == INT64_MAX)
            break;
        text_printf(&streams, "%s%s", listed > 0 ? ", " : "",
                    listed < MOST_LISTED ? number_scaled(next, 0, 0).text : "...");
        previous = next;
    }
    if (streams.length > 0)
        add_written_fact(page, "All streams", &streams);
}

static void add_rules(const struct rules *rules, uint32_t category, struct page *page)
{
    add_heading(page, category == rules->fallback ? "Rules (it also gets what no rule matches)" : "Rules");
    for (const struct rule *rule = rules->list; rule < rules->list + rules->count; rule++) {
        char *place = rule->category == category ? string_printf("line %u", rule->line) : NULL;
        if (place)
            add_fact(page, place, rule->expression);
        free(place);
    }
}

static void add_formula(const struct table *table, const struct table_row *row, struct page *page)
{
    const struct metric_set *set = table->view.metrics;
    struct text text = {0};
    struct sample sample = {0};
    struct error ignored;
    add_fact(page, "", "");
    explain_formula(set, &set->list[row->index], &text);
    add_written_fact(page, "Formula", &text);
    if (sample_gather(table->selection, table->view.scope, NULL, &sample, &ignored)) {
        explain_inputs(set, &set->list[row->index], &sample, &text);
        add_written_fact(page, sample.calls > 1 ? "Mean inputs" : "Inputs", &text);
    }
    sample_free(&sample);
}

/* What launches the kernel, the most time first. */
static void add_operators(const struct app *app, uint32_t side, struct page *page)
{
    enum { MOST_LISTED = 8 };
    const struct table *table = app->model.panes[VIEW_OPERATORS].table;
    table = table && table->view.scope.kind == SCOPE_KERNEL ? table_of_side(table, side) : NULL;
    if (!table && !app->model.origins.has_failed)
        add_fact(page, "Operator", "...");
    for (size_t position = 0, listed = 0; table && position < table->row_count; position++) {
        const struct operator_row *use = &table->operators.list[table_row(table, position).item];
        struct text text = {0};
        if (use->name == NO_TEXT)
            continue;
        if (listed++ == MOST_LISTED) {
            add_fact(page, " ", "and more: O lists them, and then a only this kernel's");
            break;
        }
        text_printf(&text, "%s%s%s  (%s, %s)", origins_text(table->origins, use->name),
                    use->shapes != NO_TEXT ? " " : "",
                    use->shapes != NO_TEXT ? origins_text(table->origins, use->shapes) : "",
                    number_count(use->sums.tally.calls).text,
                    format_time(cell_integer(use->sums.tally.total), &app->format).text);
        add_written_fact(page, listed == 1 ? "Operator" : " ", &text);
    }
}

/* A dispatch's launch call, and the ranges around it with their labels as the file has them. */
static void add_origin(const struct app *app, const struct profile *profile, uint32_t dispatch, struct page *page)
{
    const struct origins *origins = profile_known_origins(profile);
    if (!origins || origins->launched_count == 0)
        return;
    const struct origin *origin = &origins->of_dispatch[dispatch];
    struct text text = {0};
    if (origin->launched != NO_VALUE)
        text_printf(&text, "%s before it started",
                    format_time(cell_integer(profile->starts[dispatch] - origin->launched), &app->format).text);
    else if (origin->frame == UNATTRIBUTED)
        text_add(&text, "by a call that is not in the profile");
    if (text.length > 0)
        add_written_fact(page, app->model.focus == VIEW_GAPS ? "Work launched" : "Launched", &text);
    size_t depth = 0;
    for (uint32_t frame = origin->frame; frame >= FIRST_REAL_RANGE && frame != NO_PARENT && depth < DEEPEST_RANGE;
         frame = origins->frames[frame].parent)
        add_fact(page, depth++ == 0 ? "Inside" : " ", frame_label(origins, frame));
}

static void compose_details(const struct app *app, struct page *page)
{
    const struct model *model = &app->model;
    const enum view_kind kind = model->focus;
    const struct pane *pane = &model->panes[kind];
    struct table_row row;
    page->title = view_layout(kind)->row_title;
    if (!pane_current_row(pane, &row))
        return;
    const struct workload *run = workload_side(model->workload, row.side);
    const bool has_kernel =
        row.index != IDLE_ROW && (kind == VIEW_KERNELS || kind == VIEW_DISPATCHES || kind == VIEW_ROOFLINE ||
                                  kind == VIEW_OPERATORS || kind == VIEW_COLLECTIVES);
    if (has_kernel) {
        add_styled(page, "", ROLE_TEXT, run->profile->kernels[row.kernel].name, ROLE_STRONG);
        add_fact(page, "", "");
    }
    if (has_kernel && kind == VIEW_KERNELS)
        add_operators(app, row.side, page);
    add_columns(app, pane->table, &row, page);
    if (row.index == IDLE_ROW) {
        add_heading(page, "Time in which no selected GPU work ran");
        return;
    }
    if (kind == VIEW_KERNELS)
        add_quantiles(app, row.kernel, page);
    if (kind == VIEW_DISPATCHES || kind == VIEW_GAPS)
        add_origin(app, run->profile, row.index, page);
    if (has_kernel) {
        add_kernel(run, row.kernel, page);
        add_advice(app, &row, page);
    }
    if (kind == VIEW_METRICS)
        add_formula(table_of_side(pane->table, row.side), &row, page);
    if (kind == VIEW_GPUS)
        add_streams(run->profile, row.gpu, page);
    if (kind == VIEW_CATEGORIES)
        add_rules(run->categories->rules, row.category, page);
}

static void add_run(const struct app *app, const struct workload *run, struct page *page)
{
    const struct profile *profile = run->profile;
    struct text gpus = {0};
    add_fact(page, "File", run->name);
    add_fact(page, "Format", profile->format);
    headline_gpus(profile, &gpus);
    if (gpus.length > 0)
        add_written_fact(page, "GPUs", &gpus);
    add_fact(page, "Dispatches", number_count(profile->calls).text);
    add_fact(page, "Kernels", number_count(profile->kernel_count).text);
    add_fact(page, "Rules", app->options->rules);
    for (size_t i = 0; i < profile->note_count; i++) {
        const bool is_warning = profile->notes[i].level == NOTE_WARNING;
        add_fact(page, "", "");
        add_styled(page, is_warning ? "Warning" : "Note", is_warning ? ROLE_WARNING : ROLE_FAINT,
                   profile->notes[i].text, ROLE_TEXT);
    }
}

static void compose_about(const struct app *app, struct page *page)
{
    page->title = app->model.sides.count > 1 ? "These runs" : "This run";
    for (size_t side = 0; side < app->model.sides.count; side++) {
        char heading[32];
        snprintf(heading, sizeof heading, "Run %zu", side + 1);
        if (app->model.sides.count > 1)
            add_heading(page, heading);
        add_run(app, workload_side(app->model.workload, side), page);
    }
}

void page_compose(const struct app *app, struct page *page)
{
    if (app->page == PAGE_HELP)
        compose_help(page);
    else if (app->page == PAGE_DETAILS)
        compose_details(app, page);
    else
        compose_about(app, page);
}

void page_free(struct page *page)
{
    for (size_t i = 0; i < page->count; i++) {
        free(page->paragraphs[i].label);
        free(page->paragraphs[i].text);
    }
    free(page->paragraphs);
}
