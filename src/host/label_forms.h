/* PyTorch numbers each of its millions of labels. Those that differ only in the counters at their end have one form:
 * they fold alike, and say the same of steps and backward passes. So what a label says is worked out once for a form.
 */
#pragma once

#include "host/host_events.h"

/* Looks at the texts that were added since the last time. False when memory runs out. */
bool label_forms_find(struct host_events *events);

/* A text of the same form, which stands for many others. */
static inline uint32_t form_of(const struct host_events *events, uint32_t text)
{
    return text < events->form_count ? events->forms[text] : text;
}

/* Asks `test` once for each form. `answers` is by text, and starts zeroed. */
static inline bool form_is(const struct host_events *events, uint32_t text, bool (*test)(const char *label),
                           uint8_t *answers)
{
    const uint32_t form = form_of(events, text);
    if (answers[form] == 0)
        answers[form] = test(interner_key(&events->texts, form)) ? 2 : 1;
    return answers[form] == 2;
}
