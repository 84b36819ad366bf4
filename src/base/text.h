/* A growing string. Start from {0}. A failed allocation sets `failed` and later appends do nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

struct text {
    char *data;
    size_t length, capacity;
    bool failed;
};

void text_append(struct text *text, const char *bytes, size_t length);
void text_add(struct text *text, const char *string);
/* Appends the string and its NUL, to pack several strings into one buffer, such as a key of several fields. */
void text_add_terminated(struct text *text, const char *string);
void text_add_char(struct text *text, char c);
void text_repeat(struct text *text, char c, size_t count);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);

/* Appends `word` so that a shell reads it back as one word. What cannot be shown on a screen is escaped. */
void text_add_shell_word(struct text *text, const char *word);
/* Appends " FLAG VALUE", as one word if the value would otherwise be mistaken for an option. */
void text_add_shell_option(struct text *text, const char *flag, const char *value);

/* Never NULL. Valid until the next change. */
const char *text_string(const struct text *text);
void text_truncate(struct text *text, size_t length);

/* Hands the string to the caller and empties `text`. NULL if memory ran out. */
char *text_take(struct text *text);
void text_free(struct text *text);

/* Each returns a new string, or NULL if memory ran out. Unlike strdup, they record the failure: see base/memory.h. */
char *string_copy(const char *string);
char *string_copy_part(const char *string, size_t length);
char *string_printf(const char *format, ...) PRINTF_LIKE(1, 2);
bool string_starts_with(const char *string, const char *prefix);
bool bytes_start_with(const char *bytes, size_t length, const char *prefix);
bool string_ends_with(const char *string, const char *suffix);

/* The place of `string` among `strings`, whatever its letter case; `count` if it is not there. */
size_t string_index(const char *const *strings, size_t count, const char *string);

/* Cuts the blanks off both ends, in place. */
char *string_trim(char *string);

/* Cuts the next line off `*rest`, in place and without its LF, CRLF or CR. NULL at the end, or if `*rest` is NULL. */
char *string_next_line(char **rest);
