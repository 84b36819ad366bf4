/* Goes over the items of a string such as "fp32, fp64", without changing or copying it:
 *     for (struct list_item item = {.text = list}; list_next(&item, ", ");) */
#pragma once

#include <stdbool.h>
#include <string.h>

struct list_item {
    const char *text; /* the rest of the list follows it; NULL is an empty list */
    size_t length;
};

/* False after the last. Empty items are skipped. */
static inline bool list_next(struct list_item *item, const char *separators)
{
    if (!item->text)
        return false;
    item->text += item->length;
    item->text += strspn(item->text, separators);
    item->length = strcspn(item->text, separators);
    return item->length > 0;
}

/* Whether one of the items is the `length` bytes at `wanted`. */
static inline bool list_has(const char *list, const char *separators, const char *wanted, size_t length)
{
    for (struct list_item item = {.text = list}; list_next(&item, separators);) {
        if (item.length == length && memcmp(item.text, wanted, length) == 0)
            return true;
    }
    return false;
}
