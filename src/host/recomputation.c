#include "host/recomputation.h"

#include <stdlib.h>

#include "base/array.h"
#include "host/stack_sweep.h"

bool recomputations_begin(struct recomputations *recomputations, uint32_t first)
{
    recomputations->first = first;
    recomputations->end = (uint32_t)recomputations->stacks->module_call_count;
    recomputations->homes = array_new(recomputations->end - first, sizeof *recomputations->homes);
    recomputations->copies = array_new(recomputations->end - first, sizeof *recomputations->copies);
    return recomputations->homes && recomputations->copies;
}

static bool is_ours(const struct recomputations *recomputations, uint32_t call)
{
    return call >= recomputations->first && call < recomputations->end;
}

static uint32_t layer_of(const struct python_stacks *stacks, uint32_t call)
{
    return stacks_module(stacks, stacks->module_calls[call].node)->layer;
}

/* A reentrant checkpoint is one operator around the module. Otherwise the node is of an operator inside the module. */
void recomputations_add(const struct recomputations *recomputations, uint32_t call, uint32_t forward_call)
{
    const struct python_stacks *stacks = recomputations->stacks;
    if (!is_ours(recomputations, call) || forward_call < FIRST_REAL_MODULE)
        return;
    while (stacks->module_calls[call].parent != NO_PARENT)
        call = stacks->module_calls[call].parent;
    uint32_t home = forward_call;
    for (uint32_t outer = forward_call; outer != NO_PARENT; outer = stacks->module_calls[outer].parent)
        home = layer_of(stacks, outer) == layer_of(stacks, call) ? stacks->module_calls[outer].parent : home;
    recomputations->homes[call - recomputations->first] = home == NO_PARENT ? 0 : home;
}

/* It recurses no deeper than a stack is. */
bool recomputations_place(const struct recomputations *recomputations, uint32_t *call)
{
    if (!is_ours(recomputations, *call))
        return true;
    struct python_stacks *stacks = recomputations->stacks;
    uint32_t *copy = &recomputations->copies[*call - recomputations->first];
    if (*copy == 0) {
        const struct module_call own = stacks->module_calls[*call];
        const uint32_t home = recomputations->homes[*call - recomputations->first];
        uint32_t parent = home != 0 ? home : own.parent;
        *copy = *call;
        if ((home == 0 && !recomputations_place(recomputations, &parent)) ||
            (parent != own.parent && !stack_sweep_add_module(stacks, parent, *stacks_module(stacks, own.node), copy)))
            return false;
    }
    *call = *copy;
    return true;
}

void recomputations_free(struct recomputations *recomputations)
{
    free(recomputations->homes);
    free(recomputations->copies);
}
