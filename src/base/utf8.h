/* Names come from files, so they may hold anything: control codes, broken UTF-8, wide characters. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/text.h"

enum { UTF8_REPLACEMENT = 0xfffd, UTF8_MAX_BYTES = 4 };

/* Reads one character and moves past it. A malformed byte gives UTF8_REPLACEMENT. Not for the final NUL. */
uint32_t utf8_next(const char **cursor);

/* Where the character starts that ends at `offset`; 0 at the start of the string. */
size_t utf8_previous(const char *string, size_t offset);

/* Returns the number of bytes written, which is 0 if `code` is no character. */
size_t utf8_encode(uint32_t code, char bytes[UTF8_MAX_BYTES]);

/* A character that is safe to send to a terminal. */
struct glyph {
    uint32_t code;
    int width;     /* 1 or 2 columns */
    uint32_t mark; /* an accent or the like that goes on it, or 0 */
};

/* Reads a character and its combining mark, if any. A character without a width becomes '?'. So does any non-ASCII
 * character if `ascii` is set or the locale is not UTF-8. */
struct glyph utf8_next_glyph(const char **cursor, bool ascii);
int utf8_width(const char *string, bool ascii);

/* Appends the glyphs of `string`. */
void utf8_add_printable(struct text *out, const char *string, bool ascii);

/* Whether it is a terminal control code, or a character that changes the direction of text. */
bool utf8_is_control(uint32_t code);

/* Appends `string` with '?' for each control character except newline and tab, whatever the locale. */
void utf8_add_harmless(struct text *out, const char *string);

/* Appends `string` with each malformed byte replaced. */
void utf8_add_valid(struct text *out, const char *string);

/* The same as a new string. NULL when memory runs out. */
char *utf8_valid_copy(const char *string);

/* Sets LC_CTYPE, and returns whether non-ASCII characters can be shown. Before this call, only ASCII is shown. */
bool utf8_use_locale(void);

/* The character that fills 1 to 8 eighths of its cell from below. Without UTF-8 it is shown as that digit. */
static inline uint32_t utf8_column(int eighths)
{
    return 0x2580 + (uint32_t)eighths;
}
