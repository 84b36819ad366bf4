/* Stands in for dlopen in the static build, which aborts if it loads a library of another glibc. SQLite refers to it
 * for extensions, which gpuscope never asks for. glibc calls its own for a locale such as Latin-1, and can do with
 * ASCII. */
#include <stddef.h>

void *no_dlopen(const char *path, int flags);

void *no_dlopen(const char *path, int flags)
{
    (void)path;
    (void)flags;
    return NULL;
}
