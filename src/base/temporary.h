/* Private folders for files that must not outlive the program. Safe from any thread. */
#pragma once

#define TEMPORARY_PREFIX "gpuscope-"

/* TMPDIR, or its stand-in. */
const char *path_of_temporary_files(void);

/* A new string: a new folder in `parent`, or among the temporary files if that is NULL. NULL, with errno, on failure.
 */
char *temporary_folder_make(const char *parent);
/* Removes it and the files in it. `folder` may be NULL, and is still the caller's to free. */
void temporary_folder_remove(const char *folder);
/* For a signal handler that ends the program: removes those that are there. */
void temporary_folders_abandon(void);
