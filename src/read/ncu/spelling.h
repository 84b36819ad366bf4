/* How ncu's CSV spells numbers, units and metrics. */
#pragma once

#include "base/text.h"
#include "format/csv.h"
#include "profile/shape.h"

struct ncu_unit {
    char base[32]; /* "byte/s" for "Gbyte/second" */
    int exponent;  /* of ten, from the file's unit to the base */
};

struct ncu_unit ncu_parse_unit(const char *text);

/* Parses a number in any locale's spelling, and multiplies it by 10^exponent. For a value with instances, returns the
 * total. NaN if it is not a number. `resaved` is the file if another program has saved it since ncu, else NULL. Only
 * such a file can have ambiguous numbers, which also give NaN. */
double ncu_parse_number(const char *text, const struct csv *resaved, int exponent);

/* "(128, 1, 1)" */
struct extent ncu_parse_extent(const char *text);

/* Writes the raw name of a details page's row, or failing that its label. `chart` is its Body Item Label, or "". */
void ncu_counter_name(const char *label, const char *chart, const struct ncu_unit *unit, struct text *name);

/* Whether the name stands for a list of other metrics. ncu hides those. */
bool ncu_names_a_list(const char *name);
