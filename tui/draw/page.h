/* A page is a list of labelled paragraphs, shown over the panes. Start from {0}. */
#pragma once

#include "draw/theme.h"
#include "state/app.h"

struct paragraph {
    char *label; /* "" for text that takes the whole width */
    char *text;
    enum role label_role, text_role;
};

struct page {
    const char *title;
    size_t second_column, after_columns; /* paragraph indexes for a two-column layout; 0 for one column */
    struct paragraph *paragraphs;
    size_t count, capacity;
};

/* Fills the page that the app has open. */
void page_compose(const struct app *app, struct page *page);
void page_free(struct page *page);

/* For those who fill a page. Each copies its strings, and adds nothing if memory has run out. */
void page_add_styled(struct page *page, const char *label, enum role label_role, const char *text, enum role text_role);
void page_add_fact(struct page *page, const char *label, const char *text);
/* Empties `text`. */
void page_add_written_fact(struct page *page, const char *label, struct text *text);
void page_add_heading(struct page *page, const char *heading);
void page_compose_details(const struct app *app, struct page *page);
