/* Samples of the program counter. */
#pragma once

#include "read/amd/run.h"

/* An id in the PC samples' texts. A reason for a stall loses its long prefix. */
uint32_t amd_sample_text(struct amd_run *run, const char *text);
void amd_add_sample(struct amd_run *run, const struct amd_site *site, int64_t count);
/* Moves the run's samples to its `pc_samples`, and takes their kernel names from the dispatches of `trace`. If there
 * are only samples, a nameless dispatch is added for each id. */
void amd_name_samples(struct amd_run *run, const struct amd_run *trace);
