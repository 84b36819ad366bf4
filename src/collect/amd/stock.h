/* The counters that an installation of rocprofv3 defines by itself for one architecture. Start from {0}. */
#pragma once

#include "base/interner.h"
#include "collect/collector.h"

struct stock {
    struct interner names; /* none if its file cannot be read, or says nothing of this architecture */
};

void stock_read(const struct collector *collector, const char *architecture, struct stock *stock);
/* `name` has `length` bytes. */
bool stock_has(const struct stock *stock, const char *name, size_t length);
void stock_free(struct stock *stock);
