/* Keys become named actions. One table drives the dispatch, the help, the bottom line and the man page. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "state/app.h"

enum { KEYS_PER_ACTION = 3, WORST_BRIEF_RANK = 10 };

struct action {
    uint32_t keys[KEYS_PER_ACTION]; /* the rest are 0 */
    void (*run)(struct app *app, int argument);
    int argument;
    const char *help;    /* NULL to share the line of the action before */
    const char *brief;   /* for the bottom line, or NULL */
    int brief_rank;      /* on a narrow screen the highest goes first */
    const char *heading; /* starts a group in the help */
    unsigned views; /* in a view with one of these traits it takes the key from any other action; 0 for everywhere */
};

/* Complete before main starts, and never changed after that. */
extern struct action actions[];
extern size_t action_count;

/* Appends the keys of one line of the help: those of `first` and of the actions that share its line. Returns the next.
 */
const struct action *action_spell_keys(const struct action *first, struct text *out);

/* NULL if the key does nothing. */
const struct action *action_for_key(uint32_t key, enum view_kind focus);
