/* Kernel names at the five levels of rocprof-compute's --kernel-verbose. */
#pragma once

enum { FULL_NAME_LEVEL = 5 };

/* A new string, or NULL when memory runs out. Levels 1 to 4 drop namespaces and keep `level` - 1 depths of template
 * arguments. Any other leaves the name whole. */
char *name_at_level(const char *name, int level);
