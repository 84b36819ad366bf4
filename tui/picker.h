/* The screen that chooses among the workloads of a library. */
#pragma once

#include "draw/theme.h"
#include "store/library.h"
#include "table/comparison.h"
#include "terminal/terminal.h"

struct picker {
    const char *title; /* both borrowed */
    const struct library *library;
    size_t most; /* how many may be chosen */

    char search[64];
    size_t cursor, top;      /* places among the workloads that match it */
    size_t chosen[MAX_RUNS]; /* places in the library, in the order of their marking */
    size_t chosen_count;
    enum { PICKING, PICKED, PICKED_NONE } state;
};

void picker_draw(struct picker *picker, const struct theme *theme, struct canvas *canvas);
void picker_handle(struct picker *picker, struct event event, int height);
