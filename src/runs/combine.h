/* Makes one profile of several, as its ranks and their captures; or of one, with shorter names. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "profile/profile.h"

struct part {
    const struct profile *profile;
    int64_t rank;    /* the new number of its lowest, which the others follow; NO_VALUE to keep those that it has */
    bool is_restart; /* it is a later capture of the part before it */
};

/* Kernels whose names are equal at `name_level` become one. Notes are copied; a part's warnings get its title. Parts
 * give up their host events, and are put on one clock if each knows its own. One part without a rank must outlive the
 * result. */
bool profile_combine(const struct part *parts, size_t count, int name_level, const char *title,
                     struct progress *progress, struct profile **out, struct error *err);
