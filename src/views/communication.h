/* What the views of ranks and of collectives share. The result of both is a struct ranks. */
#pragma once

#include "analysis/ranks.h"
#include "views/common.h"

static inline const struct ranks *ranks_of(const struct table *table)
{
    return table->result;
}

void release_ranks(void *result);
void summarise_communication(const struct table *table, const struct format *format, struct text *out);
void warn_of_matching(const struct table *table, struct text *out);
