#include "host/label_forms.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "host/range_labels.h"
#include "os/parallel.h"

enum { TEXTS_PER_TASK = 1 << 16, SLOT_BITS = 12 };

/* A form that loses its slot to another is merely worked out once more. */
struct slot {
    const char *stem;
    size_t length;
    uint32_t text;
};

/* Operators' names differ towards their ends. A counter follows the stem, so a word can be read at any place in it. */
static size_t slot_of(const char *stem, size_t length)
{
    const size_t places[] = {0, length - MIN(length, 2 * sizeof(uint64_t)), length - MIN(length, sizeof(uint64_t))};
    uint64_t hash = length;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        uint64_t word = 0;
        memcpy(&word, stem + places[i], sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    }
    return hash >> (64 - SLOT_BITS);
}

static bool find_some(void *context, size_t task, size_t worker, struct error *err)
{
    (void)worker;
    const struct host_events *events = context;
    const size_t first = events->form_count + task * TEXTS_PER_TASK;
    const size_t end = MIN(first + TEXTS_PER_TASK, events->texts.count);
    struct slot *slots = array_new(1 << SLOT_BITS, sizeof *slots);
    if (!slots)
        return error_no_memory(err);
    for (uint32_t text = (uint32_t)first; text < end; text++) {
        const char *label = interner_key(&events->texts, text);
        const size_t whole = strlen(label);
        const size_t length = label_before_counters(label, whole);
        events->forms[text] = text;
        if (length == whole)
            continue;
        struct slot *slot = &slots[slot_of(label, length)];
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
