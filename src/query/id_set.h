/* A set of ids as a user writes it: "12", "100-199", "500-", "> 3", separated by commas or blanks. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct id_range {
    int64_t first, last; /* both included */
};

struct id_set {
    bool is_everything;      /* nothing was written, so even a missing id belongs */
    struct id_range *ranges; /* ascending, and never touching */
    size_t count, capacity;
};

/* NULL or blank text gives everything. Free the set whatever this returns. */
bool id_set_parse(const char *text, struct id_set *set, struct error *err);
bool id_set_contains(const struct id_set *set, int64_t id);

void id_set_free(struct id_set *set);
