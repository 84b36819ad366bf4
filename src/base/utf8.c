#include "base/utf8.h"

#include <langinfo.h>
#include <locale.h>
#include <string.h>
#include <wchar.h>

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
    if (code < smallest[trailing] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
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

struct glyph utf8_next_glyph(const char **cursor, bool ascii)
{
    const uint32_t code = utf8_next(cursor);
    if (code >= ' ' && code < 0x7f)
        return (struct glyph){code, 1};
    const int width = ascii ? 0 : wcwidth((wchar_t)code);
    return width > 0 ? (struct glyph){code, width} : (struct glyph){'?', 1};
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
    while (*string)
        add_code(out, utf8_next_glyph(&string, ascii).code);
}

void utf8_add_valid(struct text *out, const char *string)
{
    while (*string)
        add_code(out, utf8_next(&string));
}

bool utf8_use_locale(void)
{
    /* Cluster nodes often lack the locale that ssh passed on, though the user's terminal speaks UTF-8. */
    const char *locale = setlocale(LC_CTYPE, "");
    if (!locale || strcmp(locale, "C") == 0 || strcmp(locale, "POSIX") == 0)
        setlocale(LC_CTYPE, "C.UTF-8");
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}
