#include "base/utf8.h"

#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unictype.h>
#include <unistr.h>
#include <uniwidth.h>

#include "base/array.h"

uint32_t utf8_next(const char **cursor)
{
    ucs4_t code = 0;
    const int length = u8_strmbtouc(&code, (const uint8_t *)*cursor);
    *cursor += MAX(length, 1);
    return length < 0 ? UTF8_REPLACEMENT : code;
}

size_t utf8_previous(const char *string, size_t offset)
{
    ucs4_t code = 0;
    const uint8_t *start = u8_prev(&code, (const uint8_t *)string + offset, (const uint8_t *)string);
    return start ? (size_t)(start - (const uint8_t *)string) : offset - (offset > 0);
}

size_t utf8_encode(uint32_t code, char bytes[UTF8_MAX_BYTES])
{
    const int length = u8_uctomb((uint8_t *)bytes, code, UTF8_MAX_BYTES);
    return (size_t)MAX(length, 0);
}

/* Other terminals get only ASCII: under Latin-1, UTF-8 has bytes that they take for controls. */
static bool locale_is_utf8;

/* Variation selectors are left out, since terminals disagree on what they do to the width. */
static uint32_t take_mark(const char **cursor)
{
    const char *next = *cursor;
    const uint32_t code = utf8_next(&next);
    if (code >= 0xfe00 || uc_width(code, "UTF-8") != 0 || !uc_is_general_category(code, UC_MARK))
        return 0;
    *cursor = next;
    return code;
}

struct glyph utf8_next_glyph(const char **cursor, bool ascii)
{
    struct glyph glyph = {utf8_next(cursor), 1, 0};
    ascii |= !locale_is_utf8;
    if (glyph.code < ' ' || glyph.code >= 0x7f)
        glyph.width = ascii || !uc_is_print(glyph.code) ? 0 : uc_width(glyph.code, "UTF-8");
    if (glyph.width <= 0 && glyph.code >= utf8_column(1) && glyph.code <= utf8_column(8))
        return (struct glyph){'1' + glyph.code - utf8_column(1), 1, 0};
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
    return uc_is_cntrl(code) || uc_is_property_bidi_control(code);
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
    /* Nearly every text is valid, and a check costs far less than decoding it. */
    const size_t length = strlen(string);
    const uint8_t *fault = u8_check((const uint8_t *)string, length);
    const size_t valid = fault ? (size_t)(fault - (const uint8_t *)string) : length;
    text_append(out, string, valid);
    for (string += valid; *string;)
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
    locale_is_utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    return locale_is_utf8;
}
