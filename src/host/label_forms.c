#include "host/label_forms.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "host/range_labels.h"
#include "os/parallel.h"

enum { TEXTS_PER_TASK = 1 << 16, SLOT_COUNT = 1 << 12 };

/* A form that loses its slot to another is merely worked out once more. */
struct slot {
    const char *stem;
    size_t length;
    uint32_t text;
};

static bool find_some(void *context, size_t task, size_t worker, struct error *err)
{
    (void)worker;
    const struct host_events *events = context;
    const size_t first = events->form_count + task * TEXTS_PER_TASK;
    const size_t end = MIN(first + TEXTS_PER_TASK, events->texts.count);
    struct slot *slots = array_new(SLOT_COUNT, sizeof *slots);
    if (!slots)
        return error_no_memory(err);
    for (uint32_t text = (uint32_t)first; text < end; text++) {
        const char *label = interner_key(&events->texts, text);
        const size_t whole = strlen(label);
        const size_t length = label_before_counters(label, whole);
        events->forms[text] = text;
        if (length == whole)
            continue;
        struct slot *slot = &slots[hash_bytes(label, length) % SLOT_COUNT];
        if (!slot->stem || slot->length != length || memcmp(slot->stem, label, length) != 0)
            *slot = (struct slot){label, length, text};
        events->forms[text] = slot->text;
    }
    free(slots);
    return true;
}

bool label_forms_find(struct host_events *events)
{
    struct error ignored;
    const size_t count = events->texts.count;
    if (events->form_count == count)
        return true;
    uint32_t *forms = reallocarray(events->forms, count, sizeof *forms);
    events->forms = forms ? forms : events->forms;
    const bool ok = forms && parallel_run((count - events->form_count + TEXTS_PER_TASK - 1) / TEXTS_PER_TASK, find_some,
                                          events, NULL, &ignored);
    events->form_count = ok ? count : events->form_count;
    return ok;
}
