#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/progress.h"

/* Stable ascending sort of `keys`. `items` moves with them, and may be NULL. */
bool radix_sort(uint64_t *keys, uint32_t *items, size_t count, const struct progress *progress, struct error *err);
