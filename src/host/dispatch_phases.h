/* The phase of each dispatch, by the ranges around its launch. It reads no Python frames. */
#pragma once

#include "host/derivation.h"
#include "host/phase.h"

struct dispatch_phases {
    uint8_t *of_dispatch;         /* an enum phase */
    uint32_t counts[PHASE_COUNT]; /* of dispatches */
    uint32_t nodes_in_optimizer;  /* dispatches of a backward pass that the optimizer ran as its closure */
};

/* Gives a struct dispatch_phases. */
extern const struct derivation dispatch_phases_derivation;

#define HOW_TO_RECORD_PHASES                                                                                       \
    "PyTorch's profiler and emit_nvtx() record those of training; else name ranges forward, backward, optimizer, " \
    "prefill or decode"
