/* What there is to say of a row besides its columns, as labelled paragraphs. Start from {0}. */
#pragma once

#include "base/error.h"
#include <stddef.h>

struct details {
    struct detail {
        char *label; /* NULL for a heading; "" for a paragraph that takes the whole width */
        char *text;
    } * list;
    size_t count, capacity;
};

/* Copies the label. It adds nothing if memory has run out. */
void details_add(struct details *details, const char *label, const char *format, ...) PRINTF_LIKE(3, 4);
void details_free(struct details *details);
