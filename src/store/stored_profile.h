/* A profile as a workload's columns: all but its host events, which are in store/stored_hosts.h. */
#pragma once

#include "profile/profile.h"
#include "store/archive.h"

bool stored_profile_write(struct archive *archive, const struct profile *profile);
/* Stores only its first notes. */
bool stored_profile_write_with_notes(struct archive *archive, const struct profile *profile, size_t note_count);
/* Validates every reference, since the file is not trusted. */
bool stored_profile_read(struct archive *archive, struct profile **out);
