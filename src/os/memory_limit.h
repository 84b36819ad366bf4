/* How much memory this process may use. */
#pragma once

#include <stdint.h>

/* In bytes: the least of the machine's memory, the process's own limit, and those of its control groups, by which
 * Slurm and containers limit a job. */
int64_t memory_limit(void);
