/* The selected GPU time by operator. Start from {0}, and free the list whatever the function returns. */
#pragma once

#include "host/launch_context.h"
#include "query/dispatch_list.h"

struct operator_rows {
    struct operator_row {
        uint32_t name, shapes; /* ids in the launch contexts' texts, or NO_TEXT */
        uint32_t kernel;       /* of its longest dispatch */
        struct sums sums;
        int64_t instances; /* of the operator, each of which may launch several dispatches; 0 in a split by kernel */
    } * list;
    size_t count, capacity;
};

/* What sets rows apart, besides the operator. */
struct operator_split {
    bool by_shapes, by_kernel;
};

bool operators_compute(const struct selection *selection, struct scope scope, struct operator_split split,
                       const struct progress *progress, struct operator_rows *out, struct error *err);
