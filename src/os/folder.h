/* What a folder holds. Start from {0}. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct folder_entry {
    char *path;       /* starts with the folder's */
    const char *name; /* its last part */
    bool is_folder;
    uint64_t size;
};

struct folder {
    struct folder_entry *entries; /* sorted by path, with numbers compared by value */
    size_t count, capacity;
};

bool path_is_folder(const char *path);

/* Includes entries up to `depth` folders down, but no hidden ones. Free the folder even on failure. */
bool folder_list(const char *path, int depth, struct folder *folder, struct error *err);

/* The file of that name, or that name compressed; else NULL. */
const struct folder_entry *folder_find(const struct folder *folder, const char *name);
void folder_free(struct folder *folder);

/* Where `ending` starts in `name`, which may go on with .gz or .zst; NULL if it does not end so. */
const char *name_find_ending(const char *name, const char *ending);

/* A new string: `path`, or if only that exists, `path` with .gz or .zst. NULL if memory ran out. */
char *path_find_packed(const char *path);
