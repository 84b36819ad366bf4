/* The few things that a collection does with files and folders. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Like `mkdir -p`. */
bool make_shared_folders(const char *path, struct error *err);
/* Like `rm -r`: it follows no link. */
void remove_tree(const char *path);
bool file_has_content(const char *path);

/* Whether some file in the folder, or up to `depth` below it, has a name that matches and is not empty. */
bool folder_holds_file(const char *path, int depth, const char *pattern);
/* The file appears whole or not at all. */
bool write_text_file(const char *folder, const char *name, const struct text *content, struct error *err);
