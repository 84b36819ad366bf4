#pragma once

/* A new string: the C++ name that `name` encodes, or a copy if it encodes none. NULL when memory runs out. */
char *demangle(const char *name);

/* Starts a fingerprint such as "[#5f0c9a12]". It follows a name whose constraints or parameter declarations are not
 * spelled out. */
#define OVERLOAD_TAG "[#"

#define UNNAMED_KERNEL "[unnamed kernel]"
/* The same for the name that a file gives a kernel, which may be empty. */
char *demangle_kernel(const char *name);
