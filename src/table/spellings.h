/* Numbers the texts of cells. Many cells borrow one long name, so the last text at each address is tried first. */
#pragma once

#include "base/interner.h"

enum { RECENT_SPELLING_BITS = 10 };

/* Start from {0}. */
struct spellings {
    struct interner texts;
    struct recent_spelling {
        const char *text;
        uint32_t id;
    } recent[1 << RECENT_SPELLING_BITS];
};

/* False when memory runs out. */
bool spellings_add(struct spellings *spellings, const char *text, uint32_t *id);
