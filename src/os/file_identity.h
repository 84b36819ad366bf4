/* Whether a file is still the one that was opened. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

#define FILE_HAS_CHANGED "it has changed since it was opened; open it again"

/* Compares ctime too, because copying over a file can preserve its inode, size and mtime. */
static inline bool file_is_unchanged(const struct stat *then, const struct stat *now)
{
    return now->st_ino == then->st_ino && now->st_size == then->st_size &&
           now->st_ctim.tv_sec == then->st_ctim.tv_sec && now->st_ctim.tv_nsec == then->st_ctim.tv_nsec;
}
