#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/progress.h"

/* Stable ascending sort of `keys`. `items` moves with them, and may be NULL. */
bool radix_sort(uint64_t *keys, uint32_t *items, size_t count, const struct progress *progress, struct error *err);

/* These convert a signed number to a key that sorts in the same order, and back. */
static inline uint64_t radix_key_of(int64_t number)
{
    return (uint64_t)number ^ (UINT64_C(1) << 63);
}

static inline int64_t radix_number_of(uint64_t key)
{
    return (int64_t)(key ^ (UINT64_C(1) << 63));
}
