#include "table/details.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/text.h"

void details_add(struct details *details, const char *label, const char *format, ...)
{
    struct detail detail = {0};
    va_list arguments;
    va_start(arguments, format);
    const bool is_formatted = vasprintf(&detail.text, format, arguments) >= 0;
    va_end(arguments);
    if (!is_formatted)
        return;
    if (array_reserve(&details->list, &details->capacity, details->count + 1, sizeof detail) &&
        (!label || (detail.label = string_copy(label))))
        details->list[details->count++] = detail;
    else
        free(detail.text);
}

void details_free(struct details *details)
{
    for (size_t i = 0; i < details->count; i++) {
        free(details->list[i].label);
        free(details->list[i].text);
    }
    free(details->list);
}
