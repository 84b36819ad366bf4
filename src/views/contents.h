/* Which views a profile can fill, without making their tables. */
#pragma once

#include "metrics/metric_set.h"
#include "table/view_type.h"

/* A set of enum content. What only its host could tell counts as there until that has been read. */
unsigned profile_contents(const struct selection *selection);
/* Reads the host, where that costs little. */
void profile_learn_contents(const struct profile *profile, struct progress *progress);

bool view_can_be_filled(const struct view_type *type, const struct profile *profile, unsigned contents);
bool block_can_be_filled(enum metric_block block, const struct metric_set *metrics, unsigned contents);

/* "Host" */
const char *view_tab_name(enum view_tab tab);
