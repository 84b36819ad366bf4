/* Keys become named actions. One table drives the dispatch, the help and the bottom line. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "state/app.h"

enum { KEYS_PER_ACTION = 3 };

struct action {
    uint32_t keys[KEYS_PER_ACTION]; /* the rest are 0 */
    void (*run)(struct app *app, int argument);
    int argument;
    const char *help;    /* NULL to share the line of the action before */
    const char *brief;   /* for the bottom line, or NULL */
    int brief_rank;      /* on a narrow screen the highest goes first */
    const char *heading; /* starts a group in the help */
};

extern const struct action actions[];
extern const size_t action_count;

/* NULL if the key does nothing. */
const struct action *action_for_key(uint32_t key);

/* Sorts the focused pane by a column, or the other way if it already is. */
void sort_by_column(struct app *app, size_t column);
