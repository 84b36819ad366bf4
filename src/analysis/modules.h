/* The selected GPU time by nn.Module. The rows start from {0}, and are freed whatever the function returns. */
#pragma once

#include "analysis/work_sums.h"
#include "host/python_stacks.h"

/* Deeper modules count as their ancestor's own time, and get no rows in a tree. */
enum { DEEPEST_MODULE = 64 };

enum module_row_kind {
    ROW_OF_MODULE,
    ROW_OF_NO_MODULE, /* UNATTRIBUTED or IN_NO_MODULE */
    ROW_OVER_LAYERS,  /* holds the next kind, and has no figures */
    ROW_OF_LAYER,     /* one layer's part of the class two rows up */
};

struct module_row {
    enum module_row_kind kind;
    uint32_t name;   /* an id in the stacks' texts */
    uint32_t parent; /* a row before it; NO_PARENT at the top, and in a flat list */
    uint32_t depth;
    bool has_children;
    int64_t instances, layers; /* its calls and its different layers that hold selected work */
    struct work_sums sums;     /* with those of the modules inside */
    int64_t self, backward;    /* parts of the total */
    char *path, *indented;     /* in a tree */
};

struct module_rows {
    struct module_row *list;
    size_t count, capacity;
    int64_t stray_backward; /* the total of the backward work that leads back to no module */
};

struct module_grouping {
    enum module_naming naming;
    bool is_tree;
    bool lists_layers; /* under each class of a tree that has several */
};

bool modules_compute(const struct selection *selection, struct scope scope, struct module_grouping grouping,
                     const struct progress *progress, struct module_rows *out, struct error *err);
void module_rows_free(struct module_rows *rows);
