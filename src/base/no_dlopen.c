/* The static build's dlopen. SQLite refers to it for extensions, which gpuscope never loads, and the real one would tie
 * the binary to the glibc that built it. */
#include <stddef.h>

void *no_dlopen(const char *path, int flags);

void *no_dlopen(const char *path, int flags)
{
    (void)path;
    (void)flags;
    return NULL;
}
