#include "table/spellings.h"

#include <string.h>

bool spellings_add(struct spellings *spellings, const char *text, uint32_t *id)
{
    const uint64_t mixed = (uint64_t)(uintptr_t)text * UINT64_C(0x9E3779B97F4A7C15);
    struct recent_spelling *recent = &spellings->recent[mixed >> (64 - RECENT_SPELLING_BITS)];
    /* A view may write one text after another into the same buffer. */
    const bool is_known = recent->text == text && strcmp(interner_key(&spellings->texts, recent->id), text) == 0;
    if (!is_known && !interner_add(&spellings->texts, text, strlen(text), &recent->id))
        return false;
    recent->text = text;
    *id = recent->id;
    return true;
}
