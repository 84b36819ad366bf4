/* What the ranges around a launch say of its phase. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "host/phase.h"

enum phase_clue {
    /* PyTorch's own ranges, which speak for their thread alone. */
    CLUE_OPTIMIZER = 1 << 0,
    CLUE_AUTOGRAD = 1 << 1,
    CLUE_LOADER = 1 << 2,
    /* The program's, which also speak for the threads of its process that have no clue of their own. */
    CLUE_SAYS_OPTIMIZER = 1 << 3,
    CLUE_SAYS_BACKWARD = 1 << 4,
    CLUE_PREFILL_STEP = 1 << 5,
    CLUE_DECODE_STEP = 1 << 6,
    CLUE_MIXED_STEP = 1 << 7,
    CLUE_SAYS_PREFILL = 1 << 8,
    CLUE_SAYS_DECODE = 1 << 9,
    CLUE_MENTIONS_DECODE = 1 << 10, /* as "run_decode" does, but "vae_decode" too */
    CLUE_SAYS_FORWARD = 1 << 11,

    CLUE_LAST = CLUE_SAYS_FORWARD,
    CLUES_OF_THREAD = CLUE_OPTIMIZER | CLUE_AUTOGRAD | CLUE_LOADER,
};

typedef uint16_t phase_clues;

/* `name` is a label without its counters. The words of an operator say nothing: "_flash_attn_forward" runs anywhere. */
phase_clues phase_clues_of(const char *name, bool is_operator);
/* For a dispatch with a launch call. `of_run` has the clues of all the run's launches. */
enum phase phase_of_clues(phase_clues clues, phase_clues of_run);
