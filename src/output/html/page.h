/* The parts of a page that works offline: no scripts, and nothing fetched. Each function appends. */
#pragma once

#include "table/breakdown.h"
#include "table/table.h"

void page_open(const char *title, struct text *out);
void page_close(struct text *out);

/* Text that is safe in an element and in a quoted attribute. */
void page_text(const char *text, struct text *out);
/* `opening`, the text, and `closing`. */
void page_wrap(const char *opening, const char *text, const char *closing, struct text *out);
/* A paragraph for each of `lines`, which it empties. */
void page_paragraphs(struct text *lines, struct text *out);
/* A CSS colour, chosen by `number`. Only idle time has a fixed colour. */
const char *page_color(const char *category, size_t number);

/* Stacked bars, the table of categories by run, and categories that open to their kernels. The breakdown is sorted. */
void page_breakdown(const struct breakdown *breakdown, const struct format *format, bool with_table, struct text *out);
/* A chart for each memory level, of a table of the roofline view of one run. */
void page_roofline(const struct table *table, const struct format *format, struct text *out);
