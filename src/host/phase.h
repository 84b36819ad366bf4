/* The phases of a step, in training and in serving. */
#pragma once

enum phase {
    PHASE_FORWARD,
    PHASE_BACKWARD,
    PHASE_OPTIMIZER,
    PHASE_DATA,
    PHASE_PREFILL,
    PHASE_DECODE,
    PHASE_MIXED,
    PHASE_UNATTRIBUTED,
    PHASE_COUNT,
};

const char *phase_name(enum phase phase);
/* What the label of a server's step says; PHASE_UNATTRIBUTED for any other label. */
enum phase phase_of_step_label(const char *label);
