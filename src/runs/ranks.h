/* Several files or folders as the ranks of one run. */
#pragma once

#include "read/reader.h"
#include "runs/members.h"

/* Loads them side by side. Each is the rank that it says it is; failing that, the one in its name, or its place.
 * Repeats are left out, and the captures of one process are one rank. */
bool ranks_load(const char *const *paths, size_t count, enum gathering gathering, const char *title,
                const struct load_options *options, struct profile **out, struct error *err);
/* Adds notes of files that were left out. None was a rank if the profile has all that its job had: a server's front end
 * writes a trace too. */
void ranks_add_notes(struct profile *profile, const struct notes *notes);
