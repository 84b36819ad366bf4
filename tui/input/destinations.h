/* The prompt that finds any view, action or kernel as it is typed. */
#pragma once

#include "state/app.h"

void prompt_for_destination(struct app *app, int unused);
/* While the prompt is PROMPT_GO. */
void press_in_destinations(struct app *app, uint32_t key);
/* Closes the prompt, and goes to the one at that place in its list. */
void go_to_destination(struct app *app, size_t place);

/* The strings are borrowed. */
struct destination_words {
    const char *kind, *name, *help;
    uint32_t key;  /* that leads there too; 0 for none */
    bool is_empty; /* the profile has nothing for it */
};
struct destination_words destination_words(const struct app *app, const struct destination *destination);
