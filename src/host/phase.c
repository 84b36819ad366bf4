#include "host/phase.h"

#include <string.h>

#include "host/range_labels.h"

const char *phase_name(enum phase phase)
{
    static const char *const names[PHASE_COUNT] = {"forward", "backward", "optimizer", "data",
                                                   "prefill", "decode",   "mixed",     "unattributed"};
    return names[phase];
}

/* vLLM counts the requests of each kind, and SGLang names the mode. */
enum phase phase_of_step_label(const char *label)
{
    if (label_step_style(label, strlen(label), &(int64_t){0}) != STEP_OF_SERVER)
        return PHASE_UNATTRIBUTED;
    if (strstr(label, "context_0(") || string_starts_with(label, "step[DECODE"))
        return PHASE_DECODE;
    return strstr(label, "generation_0(") || string_starts_with(label, "step[EXTEND") ? PHASE_PREFILL : PHASE_MIXED;
}
