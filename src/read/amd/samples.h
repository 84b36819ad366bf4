/* Samples of the program counter. */
#pragma once

#include "read/amd/run.h"

/* An id in the PC samples' texts. A reason for a stall loses its long prefix. */
uint32_t amd_sample_text(struct amd_run *run, const char *text);
void amd_add_sample(struct amd_run *run, const struct amd_site *site, int64_t count);
/* Moves the run's samples to its `pc_samples`, with the names that the dispatches of `trace` give them. Samples alone
 * get a nameless dispatch for each id. */
void amd_name_samples(struct amd_run *run, const struct amd_run *trace);
