/* Whether a filter asks for something that a run does not have, which is most likely a slip. */
#pragma once

#include "query/categories.h"
#include "query/filter.h"

/* False, with an explanation, if part of the value of that kind names nothing in this profile. */
bool filter_check_names(const struct filter *filter, enum filter_kind kind, const struct profile *profile,
                        const struct categories *categories, struct error *err);
