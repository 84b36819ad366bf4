/* What the label of a range says. */
#pragma once

#include "base/number.h"
#include "base/text.h"

/* Empties both texts first. `name` gets the label without the counters that PyTorch appends (", op_id = 12"), and
 * `shapes` the input sizes among them. True if the label is that of an operator. */
bool label_fold(const char *label, struct text *name, struct text *shapes);
/* How much of the label comes before the ", seq = 3, op_id = 12" that ends it. Either part may be missing. */
size_t label_before_counters(const char *label, size_t length);
bool label_has_operator_id(const char *label, size_t length);
/* Whether a name without counters is that of a node of a backward pass. Before 2022 a node had only its own. */
bool label_is_of_backward(const char *name);
/* For the screen: a tail of the name. */
const char *label_brief(const char *name);
/* Appends the first `length` bytes of the name, with N for each number in them. */
void label_add_family(const char *name, size_t length, struct text *out);

/* The kinds of label that mark a step. A run's steps are of the last kind that it has. */
enum step_style {
    STEP_NONE,
    STEP_PLAIN,       /* "train_step": numbered in order, from 0 */
    STEP_DESCRIBED,   /* "step 12: 8 requests" */
    STEP_OF_SERVER,   /* vLLM's and SGLang's, numbered likewise */
    STEP_NUMBERED,    /* "iteration 12" */
    STEP_OF_PROFILER, /* "ProfilerStep#12" */
};

/* Sets `number` for the styles that have one. */
enum step_style label_step_style(const char *label, size_t length, int64_t *number);
/* Whether it is of one of those. */
bool label_numbers_a_step(const char *label);
/* How much of a label of the style STEP_DESCRIBED comes before the number. */
size_t label_step_stem(const char *label);

/* A new string: "[[8, 64], [], [64]]" becomes "8x64 64", since a narrow column would show little but brackets. */
char *shapes_brief(const char *shapes);
