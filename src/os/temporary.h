/* Temporary files and folders. Each is locked while in use, so those left by a killed program can be recognised, and
 * are deleted when the next one is made in the same place. Safe from any thread. */
#pragma once

#include <sys/types.h>

/* $TMPDIR, or the default if that is not set. */
const char *path_of_temporary_files(void);

/* Creates a file beside `path`, and returns its name as a new string. The caller writes to `fd` and closes it. Returns
 * NULL and sets errno on failure. */
char *temporary_file_make(const char *path, mode_t mode, int *fd);
/* Removes it, unless it has been renamed. `file` may be NULL, and is still the caller's to free. */
void temporary_file_remove(const char *file);

/* A new string: a new, private folder in `parent`, or among the temporary files if that is NULL. NULL, with errno, on
 * failure. */
char *temporary_folder_make(const char *parent);
/* Removes it and the files in it. `folder` may be NULL, and is still the caller's to free. */
void temporary_folder_remove(const char *folder);

/* Removes all temporary files and folders. For a signal handler that ends the program. */
void temporary_abandon_all(void);
