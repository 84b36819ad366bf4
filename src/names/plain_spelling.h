/* A kernel's name without what differs between compilers, demanglers and profilers. It is for matching, not reading. */
#pragma once

#include "base/text.h"

/* Appends the name without blanks, `void`, anonymous namespaces, the types of literals and the linker's suffixes. */
void name_add_plain_spelling(const char *name, struct text *out);
