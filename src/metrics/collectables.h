/* The named formulas of a folder of panels, which other formulas use as _collect.NAME. Start from {0}. */
#pragma once

#include "base/error.h"
#include "base/interner.h"
#include "base/text.h"

#define COLLECTABLES_FILE "collectables.yaml"

struct collectables {
    struct interner names;
    struct interner formulas; /* indexed like the names */
};

/* Fails if the name is there already. */
bool collectables_add(struct collectables *collectables, const char *name, const char *formula, struct error *err);
/* Appends the formula with _collect.NAME, COLLECT_SUM and COLLECT_RATIO written out, for expression_compile. */
bool collectables_expand(const struct collectables *collectables, const char *formula, struct text *out,
                         struct error *err);
void collectables_free(struct collectables *collectables);
