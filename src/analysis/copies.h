/* The selected copies by direction and memory kinds. Start from {0}, and free the list whatever the function returns.
 */
#pragma once

#include "names/copy_names.h"
#include "query/dispatch_list.h"

struct copy_rows {
    struct copy_row {
        struct copy_name kind;
        uint32_t category; /* of its first copy */
        struct sums sums;
        uint32_t longest; /* a dispatch */
        /* Of the copies whose size is known. Nothing says when a copy moved which bytes, so one that the window cuts
         * counts whole here. */
        int64_t sized_calls, sized_ns;
        int64_t bytes; /* NO_VALUE if they do not fit 64 bits */
    } * list;
    size_t count, capacity;
    bool lacks_stored_kinds; /* see MEMORY_NOT_STORED */
    bool has_cut_copies;
};

/* The rows are in the order of their first copies. */
bool copies_compute(const struct selection *selection, const struct progress *progress, struct copy_rows *out,
                    struct error *err);
