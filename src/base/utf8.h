/* Names come from files, so they may hold anything: control codes, broken UTF-8, wide characters. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/text.h"

enum { UTF8_REPLACEMENT = 0xfffd, UTF8_MAX_BYTES = 4 };

/* Reads one character and moves past it. A malformed byte gives UTF8_REPLACEMENT. Not for the final NUL. */
uint32_t utf8_next(const char **cursor);

/* Returns the number of bytes written. */
size_t utf8_encode(uint32_t code, char bytes[UTF8_MAX_BYTES]);

/* UTF-16, as files from Windows and JSON's escapes have it. A character beyond 0xffff is two surrogates. */
static inline bool utf16_is_surrogate(uint32_t unit)
{
    return unit >= 0xd800 && unit < 0xe000;
}

static inline bool utf16_is_pair(uint32_t high, uint32_t low)
{
    return high >= 0xd800 && high < 0xdc00 && low >= 0xdc00 && low < 0xe000;
}

static inline uint32_t utf16_join(uint32_t high, uint32_t low)
{
    return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

/* A character that is safe to send to a terminal. */
struct glyph {
    uint32_t code;
    int width;     /* 1 or 2 columns */
    uint32_t mark; /* an accent or the like that goes on it, or 0 */
};

/* Reads a character and the mark on it, if any. What would not take up room becomes '?', as does all but ASCII with
 * `ascii` or where the locale is not UTF-8. */
struct glyph utf8_next_glyph(const char **cursor, bool ascii);
int utf8_width(const char *string, bool ascii);

/* Appends the glyphs of `string`. */
void utf8_add_printable(struct text *out, const char *string, bool ascii);

/* Whether it steers a terminal, or the order in which text is shown. */
bool utf8_is_control(uint32_t code);

/* Appends `string` with '?' for each such character but newline and tab. The locale has no say. */
void utf8_add_harmless(struct text *out, const char *string);

/* Appends `string` with each malformed byte replaced. */
void utf8_add_valid(struct text *out, const char *string);

/* The same as a new string. NULL when memory runs out. */
char *utf8_valid_copy(const char *string);

/* Sets LC_CTYPE, which widths depend on. True when characters beyond ASCII can be shown. */
bool utf8_use_locale(void);
