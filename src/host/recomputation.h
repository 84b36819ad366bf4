/* A checkpointed module runs again in the backward pass, on a thread where none of the modules around it are open. This
 * puts those calls back in their place in the model. Start from {0} but for `stacks`. */
#pragma once

#include "host/python_stacks.h"

struct recomputations {
    struct python_stacks *stacks;
    /* By module call, from `first` to `end` - 1. Both hold 0 for none, which is no real call. */
    uint32_t first, end;
    uint32_t *homes;  /* of an outermost call: the call that it belongs in */
    uint32_t *copies; /* the same call in its proper place */
};

/* For the module calls from `first` on that exist by now. False when memory runs out. */
bool recomputations_begin(struct recomputations *recomputations, uint32_t first);
/* Says that a backward node made `call`, and that the node's forward operator ran in `forward_call`. */
void recomputations_add(const struct recomputations *recomputations, uint32_t call, uint32_t forward_call);
/* Once all are added: replaces a call that needs it. False when memory runs out. */
bool recomputations_place(const struct recomputations *recomputations, uint32_t *call);
void recomputations_free(struct recomputations *recomputations);
