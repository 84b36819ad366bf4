/* The numbered blocks of rocprof-compute's report, and the names that -b takes for them. */
#pragma once

#include "base/error.h"

/* For an option's `choices`. */
#define AMD_ARCHITECTURES "gfx908|gfx90a|gfx940|gfx941|gfx942|gfx950|gfx1150|gfx1151|gfx1152|gfx1153"

/* "2" for "sol". Any other word is returned as it is. */
const char *amd_block_id(const char *word);
/* Sets `out` to an architecture whose metrics are known. `option` names the flag in an error. */
bool amd_architecture_parse(const char *option, const char *value, const char **out, struct error *err);
/* Prints the blocks of that architecture, and returns an exit status. `config_dir` may be NULL. */
int list_blocks_command(const char *architecture, const char *config_dir);
