/* One name for a kernel or a copy, however each of AMD's tools spells it. */
#pragma once

#include "base/text.h"

/* A new string: demangled and without its `.kd`, or our name of a copy. NULL when memory runs out. */
char *amd_plain_name(const char *spelling);

/* "[HIP memcpy Host-to-Device]" for any of the tools' names of that copy; NULL if it names no copy. */
const char *amd_copy_name(const char *spelling);

/* The same for a name that is known to be a copy's, so it also accepts "HOST_TO_DEVICE". */
const char *amd_any_copy_name(const char *spelling);

/* A copy counts on its source if that is a GPU, and otherwise on its destination. */
static inline bool amd_copy_is_on_source(const char *name)
{
    return string_starts_with(name, "[HIP memcpy Device");
}
