/* Rewrites what newer compilers put in a mangled name into forms that libiberty knows. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/text.h"

/* Start from {0}, and free `name` either way. */
struct older_mangling {
    struct text name;
    bool has_lost_detail; /* then other names may be rewritten to the same spelling */
};

typedef bool mangling_check(const char *name);

/* Rewrites the first `length` bytes of `name`. `is_well_formed` says whether the demangler can parse a name. False if
 * no rewriting was found. */
bool older_mangling_find(const char *name, size_t length, mangling_check *is_well_formed, struct older_mangling *out);

/* Takes what the rewriting added out of the demangled name. False if some of it stays. */
bool older_mangling_clean(struct text *demangled);
