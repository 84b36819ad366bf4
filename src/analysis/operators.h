/* The selected GPU time by operator. Start from {0}, and free the list whatever the function returns. */
#pragma once

#include "host/launch_context.h"
#include "query/dispatch_list.h"

struct operator_rows {
    struct operator_row {
        uint32_t name, shapes; /* ids in the launch contexts' texts, or NO_TEXT */
        uint32_t kernel;
        struct sums sums;
    } * list;
    size_t count, capacity;
};

/* A row for each kernel, operator and input shapes that go together. */
bool operators_compute(const struct selection *selection, struct scope scope, const struct progress *progress,
                       struct operator_rows *out, struct error *err);
