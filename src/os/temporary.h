/* Files and folders that must not outlive the program. Each is locked while it is in use, so what a killed program
 * left is known, and goes when the next one is made in the same place. Safe from any thread. */
#pragma once

#include <sys/types.h>

/* TMPDIR, or its stand-in. */
const char *path_of_temporary_files(void);

/* A new string: a new file beside `path`, and in `fd` a descriptor for writing it, which the caller closes. NULL, with
 * errno, on failure. */
char *temporary_file_make(const char *path, mode_t mode, int *fd);
/* Removes it, unless it has been renamed. `file` may be NULL, and is still the caller's to free. */
void temporary_file_remove(const char *file);

/* A new string: a new, private folder in `parent`, or among the temporary files if that is NULL. NULL, with errno, on
 * failure. */
char *temporary_folder_make(const char *parent);
/* Removes it and the files in it. `folder` may be NULL, and is still the caller's to free. */
void temporary_folder_remove(const char *folder);

/* For a signal handler that ends the program: removes all that are there. */
void temporary_abandon_all(void);
