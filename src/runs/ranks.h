/* Several files or folders as the ranks of one run. */
#pragma once

#include "read/reader.h"
#include "runs/members.h"

/* Loads them in parallel. A file's rank is the one that it states, or else the one in its name, or else its position.
 * Duplicates are left out, and the captures of one process form one rank. */
bool ranks_load(const char *const *paths, size_t count, enum gathering gathering, const char *title,
                const struct load_options *options, struct profile **out, struct error *err);
/* Adds the notes about files that were left out. If the profile has all the job's ranks, those files do not count as
 * lost ranks: a server's front end writes a trace too. */
void ranks_add_notes(struct profile *profile, const struct notes *notes);
