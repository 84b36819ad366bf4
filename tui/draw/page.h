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
    size_t second_column, after_columns; /* paragraphs; where there is room, it starts in two columns unless 0 */
    struct paragraph *paragraphs;
    size_t count, capacity;
};

/* Fills the page that the app has open. */
void page_compose(const struct app *app, struct page *page);
void page_free(struct page *page);
