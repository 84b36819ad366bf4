#pragma once

#include <stdbool.h>

enum user_folder { FOLDER_CONFIG, FOLDER_CACHE };

/* A new string such as "~/.config/gpuscope/CHILD", after XDG. NULL when the user has no such place. */
char *path_in_user_folder(enum user_folder folder, const char *child);

/* Like `mkdir -p`, private to the user. Sets errno on failure. */
bool path_make_folders(const char *path);

/* The part after the last slash. */
const char *path_base_name(const char *path);

/* True when both exist and are one file, by whatever names. */
bool path_same_file(const char *first, const char *second);
