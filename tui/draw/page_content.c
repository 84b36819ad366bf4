/* Helpers that build pages, and the two pages about the program (help) and the run. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "draw/page.h"
#include "input/actions.h"
#include "table/headline.h"

void page_add_styled(struct page *page, const char *label, enum role label_role, const char *text, enum role text_role)
{
    const struct paragraph paragraph = {string_copy(label), string_copy(text), label_role, text_role};
    if (paragraph.label && paragraph.text &&
        array_reserve(&page->paragraphs, &page->capacity, page->count + 1, sizeof paragraph)) {
        page->paragraphs[page->count++] = paragraph;
        return;
    }
    free(paragraph.label);
    free(paragraph.text);
}

void page_add_fact(struct page *page, const char *label, const char *text)
{
    page_add_styled(page, label, ROLE_FAINT, text, ROLE_TEXT);
}

void page_add_written_fact(struct page *page, const char *label, struct text *text)
{
    page_add_fact(page, label, text_string(text));
    text_free(text);
}

void page_add_heading(struct page *page, const char *heading)
{
    if (page->count > 0)
        page_add_fact(page, "", "");
    page_add_styled(page, "", ROLE_TEXT, heading, ROLE_HEADING);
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
            page_add_heading(page, first->heading);
        struct text keys = {0};
        action = action_spell_keys(first, &keys);
        page_add_styled(page, text_string(&keys), ROLE_KEY, first->help, ROLE_TEXT);
        text_free(&keys);
    }
    page->after_columns = page->count;
    page_add_heading(page, "Terms");
    for (size_t i = 0; i < COUNT_OF(terms); i++)
        page_add_styled(page, terms[i][0], ROLE_STRONG, terms[i][1], ROLE_TEXT);
}

static void add_run(const struct app *app, const struct run *run, struct page *page)
{
    const struct profile *profile = run->profile;
    struct text gpus = {0};
    page_add_fact(page, "File", run->name);
    page_add_fact(page, "Format", source_format_name(profile->format));
    headline_gpus(profile, &gpus);
    if (gpus.length > 0)
        page_add_written_fact(page, "GPUs", &gpus);
    page_add_fact(page, "Dispatches", number_count(profile->calls).text);
    page_add_fact(page, "Kernels", number_count(profile->kernel_count).text);
    page_add_fact(page, "Rules", app->model.runs->request->rules);
    for (size_t i = 0; i < profile->notes.count; i++) {
        const bool is_warning = profile->notes.list[i].kind >= NOTE_WARNING;
        page_add_fact(page, "", "");
        page_add_styled(page, is_warning ? "Warning" : "Note", is_warning ? ROLE_WARNING : ROLE_FAINT,
                        profile->notes.list[i].text, ROLE_TEXT);
    }
}

static void compose_about(const struct app *app, struct page *page)
{
    page->title = app->model.selected.count > 1 ? "These runs" : "This run";
    for (size_t run_index = 0; run_index < app->model.selected.count; run_index++) {
        char heading[32];
        snprintf(heading, sizeof heading, "Run %zu", run_index + 1);
        if (app->model.selected.count > 1)
            page_add_heading(page, heading);
        add_run(app, &app->model.runs->list[run_index], page);
    }
}

void page_compose(const struct app *app, struct page *page)
{
    if (app->page == PAGE_HELP)
        compose_help(page);
    else if (app->page == PAGE_DETAILS)
        page_compose_details(app, page);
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
