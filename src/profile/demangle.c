#include "profile/demangle.h"

#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#include <demangle.h>

#include "base/text.h"

/* Real names need the demangler's recursion limit lifted. It then spends stack, and far longer names overflow it. */
enum { LONGEST_DEMANGLED_BYTES = 16 << 10 };

char *demangle(const char *name)
{
    char *plain = NULL;
    if (string_starts_with(name, "_Z") && strlen(name) <= LONGEST_DEMANGLED_BYTES)
        plain = cplus_demangle_v3(name, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT);
    return plain ? plain : strdup(name);
}
