/* The state of option parsing, shared by options.c, option_values.c, option_lists.c and option_settling.c. */
#pragma once

#include "cli/option_table.h"
#include "cli/options.h"

#define NO_LIST OPTION_COUNT

struct parser {
    struct options *options;
    enum option_id open_list; /* the option that following words may add to */
    const char *held_word;    /* the last such word, which may yet turn out to be the run */
    enum option_id held_for;
    size_t counts[OPTION_COUNT]; /* how often each was given */
    const char *view, *sort, *output_format, *sample_order;
    view_set numbered_views; /* the views that -b selected by their AMD block numbers */
};

bool options_add_run(struct options *options, const char *path, struct error *err);

/* Always false. */
bool option_wrong_value(enum option_id id, const char *value, const char *expected, struct error *err);
/* For an option that takes one value, of a fixed form. */
bool option_take_checked(struct options *options, enum option_id id, const char *value, struct error *err);

/* FILTER_KIND_COUNT if the option is no filter. */
enum filter_kind option_filter(enum option_id id);
/* Call it for every option. It closes the previous option's list of values, and opens one if this option takes a
 * list. */
bool option_list_open(struct parser *parser, enum option_id id, struct error *err);
bool option_list_add(struct parser *parser, enum option_id id, const char *value, struct error *err);
/* A list such as `-k 0 1 run.sqlite` ends at the first word of another form, which is a run. */
bool option_list_take_word(struct parser *parser, const char *word, struct error *err);
/* If no run was named, takes the last word of a list as the run, provided that such a file exists. */
bool option_list_finish(struct parser *parser, struct error *err);

bool options_settle(struct parser *parser, struct error *err);
