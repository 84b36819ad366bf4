/* The parts of the screen. Each is drawn by a file of its own. */
#pragma once

#include "draw/draw.h"
#include "draw/layout.h"

void draw_header(const struct frame *frame, struct rect area);
void draw_tab_strip(const struct frame *frame, struct rect area);
void draw_top_finding(const struct frame *frame, struct rect area);
/* The bar of one run's categories, in which `whole` fills the pen's room. */
void draw_span_bar(const struct frame *frame, struct pen pen, size_t run_index, double whole);
/* What that bar is of: the run's span, or without one its total. */
int64_t span_of_bar(const struct table *categories);
/* A message, or what is wrong with a prompt's line, gets rows of its own. */
int count_note_rows(const struct frame *frame);
void draw_note(const struct frame *frame, struct rect area);
void draw_footer(const struct frame *frame, struct rect area);
void draw_destinations(const struct frame *frame, struct rect area);
/* The list, and below it the sentences of the row under the cursor and of those after it. */
void draw_findings(const struct frame *frame, struct rect box, struct rect area);
void draw_pane(const struct frame *frame, struct rect area, enum view_kind kind);
void draw_kernel(const struct frame *frame, struct rect area);
void draw_durations(const struct frame *frame, struct rect area);
/* Updates the app's `empty_blocks`, unless the figures are still being worked out. */
void find_empty_blocks(struct app *app);
void draw_block_panes(const struct frame *frame, const struct layout *layout);
void draw_inspector(const struct frame *frame, struct rect box);
void draw_trace_view(const struct frame *frame, struct rect box);
void draw_timeline(const struct frame *frame, struct rect box, struct rect area);
void draw_page(const struct frame *frame, struct rect area);

/* A pane's headings and rows in `inside`, and its place in the list on the border of `box`. */
void draw_table(const struct frame *frame, struct rect box, struct rect inside, enum view_kind kind);
void draw_position(const struct frame *frame, struct rect box, struct rect rows, const struct pane *pane,
                   bool has_focus);
/* For the metrics of one run or of several, which have rows. */
void draw_metric_list(const struct frame *frame, struct rect area, struct pane *pane);
/* For a table that has curves. */
void draw_curves(const struct frame *frame, struct rect area, const struct table *table);
/* For a tree of one run that has rows. */
void draw_source_pane(const struct frame *frame, struct rect box, struct rect area, struct pane *pane);
void draw_roofline_plot(const struct frame *frame, struct rect area, const struct roofline *roofline,
                        const struct roof_point *chosen);
