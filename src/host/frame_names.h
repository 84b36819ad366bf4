/* What the name of a Python frame says, or the label of a range that stands for a module. */
#pragma once

#include "base/text.h"

bool frame_is_module(const char *name);
/* For one that is. Empties both texts first, and gives "Linear_3" and "Linear". */
void frame_name_module(const char *name, struct text *layer, struct text *class_name);
/* The stacks of 2021 name no modules. If `caller` is PyTorch calling the `forward` of one, this appends the name of
 * its file, which is all that tells it from others. */
bool frame_name_forward_file(const char *name, const char *caller, struct text *out);
/* Whether it is a line of the program, and not of PyTorch, Triton or the interpreter. */
bool frame_is_own_line(const char *name);
