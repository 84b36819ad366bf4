#include "host/phase_clues.h"

#include <ctype.h>
#include <string.h>

#include "host/frame_names.h"
#include "host/range_labels.h"

static bool is_word_boundary(const char *name, const char *at)
{
    return at == name || !isalpha((unsigned char)at[-1]) || !isalpha((unsigned char)*at) ||
           (islower((unsigned char)at[-1]) && isupper((unsigned char)*at));
}

/* In any case, and also in "runForwardPass". NULL if the name lacks it. */
static const char *find_word(const char *name, const char *word)
{
    for (const char *at = name; (at = strcasestr(at, word)); at++) {
        if (is_word_boundary(name, at) && is_word_boundary(name, at + strlen(word)))
            return at;
    }
    return NULL;
}

static phase_clues clue_of_words(const char *name)
{
    /* Pipeline schedules write "attn(F)", and B and W for the gradients of the inputs and of the weights. */
    if (string_ends_with(name, "(B)") || string_ends_with(name, "(W)"))
        return CLUE_SAYS_BACKWARD;
    if (string_ends_with(name, "(F)"))
        return CLUE_SAYS_FORWARD;
    const char *decode = find_word(name, "decode");
    const unsigned clues = (find_word(name, "optimizer") ? CLUE_SAYS_OPTIMIZER : 0) |
                           (find_word(name, "backward") ? CLUE_SAYS_BACKWARD : 0) |
                           (find_word(name, "prefill") ? CLUE_SAYS_PREFILL : 0) |
                           (!decode          ? 0
                            : decode == name ? CLUE_SAYS_DECODE
                                             : CLUE_MENTIONS_DECODE);
    /* A range around several phases, such as "forward_backward", tells none of them. */
    const bool says_forward = find_word(name, "forward") != NULL;
    if (clues & (clues - 1) || (says_forward && clues & (CLUE_SAYS_OPTIMIZER | CLUE_SAYS_BACKWARD)))
        return 0;
    return (phase_clues)(clues | (says_forward ? CLUE_SAYS_FORWARD : 0));
}

phase_clues phase_clues_of(const char *name, bool is_operator)
{
    if (string_starts_with(name, "Optimizer."))
        return CLUE_OPTIMIZER;
    /* A node is an operator. The program's "ForwardBackward" is none. */
    if (label_is_of_backward(name) && (is_operator || !find_word(name, "forward")))
        return CLUE_AUTOGRAD;
    if (string_starts_with(name, "enumerate(DataLoader)"))
        return CLUE_LOADER;
    if (is_operator || frame_is_module(name))
        return 0;
    switch (phase_of_step_label(name)) {
    case PHASE_PREFILL:
        return CLUE_PREFILL_STEP;
    case PHASE_DECODE:
        return CLUE_DECODE_STEP;
    case PHASE_MIXED:
        return CLUE_MIXED_STEP;
    default:
        return clue_of_words(name);
    }
}

static enum phase serving_phase(bool prefills, bool decodes)
{
    return prefills && decodes ? PHASE_MIXED : prefills ? PHASE_PREFILL : PHASE_DECODE;
}

enum phase phase_of_clues(phase_clues clues, phase_clues of_run)
{
    if (clues & CLUES_OF_THREAD)
        return clues & CLUE_OPTIMIZER ? PHASE_OPTIMIZER : clues & CLUE_AUTOGRAD ? PHASE_BACKWARD : PHASE_DATA;
    if (clues & (CLUE_SAYS_OPTIMIZER | CLUE_SAYS_BACKWARD))
        return clues & CLUE_SAYS_OPTIMIZER ? PHASE_OPTIMIZER : PHASE_BACKWARD;
    if (clues & CLUE_MIXED_STEP)
        return PHASE_MIXED;
    if (clues & (CLUE_PREFILL_STEP | CLUE_DECODE_STEP))
        return serving_phase(clues & CLUE_PREFILL_STEP, clues & CLUE_DECODE_STEP);
    /* Images and text are decoded too, so that word takes a run that looks like serving. */
    const bool trains = of_run & (CLUE_AUTOGRAD | CLUE_SAYS_BACKWARD);
    const bool decodes = of_run & CLUE_SAYS_PREFILL ? clues & (CLUE_SAYS_DECODE | CLUE_MENTIONS_DECODE)
                                                    : !trains && clues & CLUE_SAYS_DECODE;
    if (clues & CLUE_SAYS_PREFILL || decodes)
        return serving_phase(clues & CLUE_SAYS_PREFILL, decodes);
    return trains || clues & CLUE_SAYS_FORWARD ? PHASE_FORWARD : PHASE_UNATTRIBUTED;
}
