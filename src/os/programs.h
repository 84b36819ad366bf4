/* Finding other programs. Each function returns a new string, or NULL if there is no such program. */
#pragma once

#include <stddef.h>

/* As a shell would: a name with a slash is a path, and any other is looked for in PATH. */
char *program_find(const char *name);
/* `folders` is separated by colons, and may be NULL. */
char *program_find_below(const char *folders, const char *relative);
/* The highest version among the paths that a glob pattern matches. */
char *program_find_newest(const char *pattern);
/* One of NVIDIA's tools: from PATH, from CUDA_HOME, or else the newest that the first matching pattern gives. */
char *program_find_of_cuda(const char *name, const char *const *patterns, size_t count);
/* NVIDIA's ncu, from PATH or a usual install folder. */
char *program_find_ncu(void);
