/* Combines several profiles into one, as its ranks and their captures. It also copies one profile with shorter
 * names. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "profile/profile.h"

struct part {
    struct profile *profile;
    int64_t rank;    /* the new number of its lowest rank, which the others follow; NO_VALUE to keep them */
    bool is_restart; /* it is a later capture of the part before it */
};

/* Merges kernels whose names are equal at `name_level`. Notes are copied, and a part's warnings are prefixed with its
 * title. The parts' host events move to the result, and their times go on one clock if every part has an epoch. A
 * single part without a rank stays as it is, and must outlive the result. Any other is shed: see profile_shed. */
bool profile_combine(const struct part *parts, size_t count, int name_level, const char *title,
                     struct progress *progress, struct profile **out, struct error *err);
