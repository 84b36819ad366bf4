#pragma once

#include <stdint.h>

/* The rank in a name such as rank3, rank-3, worker3 or TP-3; else NO_VALUE. */
int64_t rank_in_name(const char *name);
/* The rank of a name that is only a number, and too short for a date; else NO_VALUE. */
int64_t rank_of_bare_number(const char *name);
