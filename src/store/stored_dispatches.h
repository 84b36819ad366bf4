/* The dispatches of a workload, which a library has as plain columns. The cache has blocks instead, and only the ids
 * here: see store/cached_index.h. */
#pragma once

#include "profile/profile.h"
#include "store/archive.h"

void stored_dispatches_write(struct archive *archive, const struct profile *profile);
/* For a profile whose launch configs have been read and checked. */
bool stored_dispatches_read(struct archive *archive, struct profile *profile);
