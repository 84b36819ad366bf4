/* Finds the Python stack and the module at given moments of one file, and adds them to the profile's. Only frames that
 * hold a moment are ever added. */
#pragma once

#include "host/python_stacks.h"

/* Frames beyond this depth are left out. Python stops at 1,000, but calls of built-ins come on top. */
enum { DEEPEST_STACK = 2048 };

struct stack_place {
    uint32_t stack, module_call;
};

#define OUTSIDE_STACKS ((struct stack_place){NO_STACK, IN_NO_MODULE})

/* The start of a call or an operator. A frame that ends just then holds it only if it has no length,
 * and no other frame starts then. */
struct moment {
    int64_t time; /* on the file's clock */
    uint32_t thread;
    bool has_length;
    struct stack_place place;
};

/* Whether the file has Python frames, or ranges that stand for modules. */
bool stack_sweep_has_input(const struct host_events *events);

/* Each of these is false when memory runs out. */

/* Adds the two modules that stand for none. */
bool stack_sweep_begin(struct python_stacks *stacks);
/* Adds a call of the layer that `node` names, inside the call `parent`, which may be IN_NO_MODULE. */
bool stack_sweep_add_module(struct python_stacks *stacks, uint32_t parent, struct module_node node, uint32_t *out);
/* Sets the place of each moment. */
bool stack_sweep(struct python_stacks *stacks, const struct host_events *events, struct moment *moments, size_t count);
/* For the text of a struct host_call_stack. */
bool stack_sweep_add_call_stack(struct python_stacks *stacks, const char *frames, struct stack_place *out);
