#include "host/fill.h"

#include <string.h>

#include "base/array.h"
#include "os/parallel.h"

enum { ITEMS_PER_TASK = 1 << 18, ITEMS_PER_COPY = 256 };

struct filler {
    char *items;
    size_t count;
    const void *item;
    size_t size;
};

static bool fill_some(void *context, size_t task, size_t worker, struct error *err)
{
    (void)worker;
    (void)err;
    const struct filler *filler = context;
    const size_t count = MIN(ITEMS_PER_TASK, filler->count - task * ITEMS_PER_TASK);
    char *items = filler->items + task * ITEMS_PER_TASK * filler->size;
    memcpy(items, filler->item, filler->size);
    for (size_t done = 1, more = 0; done < count; done += more) {
        more = MIN(MIN(done, ITEMS_PER_COPY), count - done);
        memcpy(items + done * filler->size, items, more * filler->size);
    }
    return true;
}

void fill_items(void *array, size_t first, size_t end, const void *item, size_t item_size)
{
    struct error ignored;
    if (first < end)
        parallel_run((end - first - 1) / ITEMS_PER_TASK + 1, fill_some,
                     &(struct filler){(char *)array + first * item_size, end - first, item, item_size}, NULL, &ignored);
}
