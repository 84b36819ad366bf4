#include "base/utf8.h"

#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "base/array.h"

uint32_t utf8_next(const char **cursor)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*cursor)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return UTF8_REPLACEMENT;
    const int trailing = 1 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x3fU >> trailing);
    for (int i = 1; i <= trailing; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return UTF8_REPLACEMENT;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    if (code < smallest[trailing] || code > 0x10ffff || utf16_is_surrogate(code))
        return UTF8_REPLACEMENT;
    *cursor += trailing;
    return code;
}

size_t utf8_encode(uint32_t code, char bytes[UTF8_MAX_BYTES])
{
    static const uint32_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    const size_t trailing = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = trailing; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(lead[trailing] | code);
    return trailing + 1;
}

/* Under Latin-1 wcwidth knows many characters, but their UTF-8 has bytes that such a terminal takes for controls. */
static bool has_other_encoding;

/* Variation selectors are left out, since terminals disagree on what they do to the width. */
static uint32_t take_mark(const char **cursor)
{
    const char *next = *cursor;
    const uint32_t code = utf8_next(&next);
    if (code >= 0xfe00 || wcwidth((wchar_t)code) != 0 || !iswctype(code, wctype("combining")))
        return 0;
    *cursor = next;
    return code;
}

struct glyph utf8_next_glyph(const char **cursor, bool ascii)
{
    struct glyph glyph = {utf8_next(cursor), 1, 0};
    ascii |= has_other_encoding;
    if (glyph.code < ' ' || glyph.code >= 0x7f)
        glyph.width = ascii ? 0 : wcwidth((wchar_t)glyph.code);
    if (glyph.width <= 0)
        return (struct glyph){'?', 1, 0};
    if (**cursor & 0x80 && !ascii)
        glyph.mark = take_mark(cursor);
    return glyph;
}

int utf8_width(const char *string, bool ascii)
{
    int width = 0;
    while (*string)
        width += utf8_next_glyph(&string, ascii).width;
    return width;
}

static void add_code(struct text *out, uint32_t code)
{
    char bytes[UTF8_MAX_BYTES];
    text_append(out, bytes, utf8_encode(code, bytes));
}

void utf8_add_printable(struct text *out, const char *string, bool ascii)
{
    while (*string) {
        const struct glyph glyph = utf8_next_glyph(&string, ascii);
        add_code(out, glyph.code);
        if (glyph.mark)
            add_code(out, glyph.mark);
    }
}

bool utf8_is_control(uint32_t code)
{
    return code < ' ' || (code >= 0x7f && code < 0xa0) || code == 0x61c || code == 0x200e || code == 0x200f ||
           (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

void utf8_add_harmless(struct text *out, const char *string)
{
    while (*string) {
        const uint32_t code = utf8_next(&string);
        add_code(out, utf8_is_control(code) && code != '\n' && code != '\t' ? '?' : code);
    }
}

void utf8_add_valid(struct text *out, const char *string)
{
    while (*string)
        add_code(out, utf8_next(&string));
}

static const char *wanted_locale(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *name = getenv(variables[i]);
        if (name && *name)
            return name;
    }
    return "C";
}

/* Cluster nodes often lack the locale that ssh passed on, or set none, though the user's terminal speaks UTF-8. */
static bool may_assume_utf8(void)
{
    const char *name = wanted_locale();
    /* screen that starts without a working locale garbles UTF-8, and tmux does unless the name asks for it. */
    if (getenv("STY"))
        return false;
    const char *terminal = getenv("TERM");
    const bool is_multiplexed =
        getenv("TMUX") ||
        (terminal && (string_starts_with(terminal, "screen") || string_starts_with(terminal, "tmux")));
    return strcasestr(name, "UTF-8") || strcasestr(name, "UTF8") || (!strpbrk(name, ".@") && !is_multiplexed);
}

char *utf8_valid_copy(const char *string)
{
    struct text valid = {0};
    utf8_add_valid(&valid, string);
    return text_take(&valid);
}

bool utf8_use_locale(void)
{
    const char *locale = setlocale(LC_CTYPE, "");
    if ((!locale || strcmp(locale, "C") == 0 || strcmp(locale, "POSIX") == 0) && may_assume_utf8())
        setlocale(LC_CTYPE, "C.UTF-8");
    has_other_encoding = strcmp(nl_langinfo(CODESET), "UTF-8") != 0;
    return !has_other_encoding;
}
