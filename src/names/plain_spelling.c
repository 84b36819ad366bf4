#include "names/plain_spelling.h"

#include <ctype.h>
#include <string.h>

#include "base/array.h"
#include "names/demangle.h"

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c & 0x80;
}

/* The length of what says nothing at the start of `rest`, or 0. */
static size_t length_of_noise(const char *rest)
{
    static const char *const namespaces[] = {
        "(anonymous namespace)::", "<unnamed>::", "{anonymous}::", "`anonymous namespace'::"};
    static const char *const endings[] = {".kd", "(.kd)", "(kd)", "()", "(void)"};
    for (size_t i = 0; i < COUNT_OF(namespaces); i++) {
        if (string_starts_with(rest, namespaces[i]))
            return strlen(namespaces[i]);
    }
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (!string_starts_with(rest, endings[i]))
            continue;
        const char *after = rest + strlen(endings[i]);
        if (!*after || string_starts_with(after, " [clone ") || string_starts_with(after, " " OVERLOAD_TAG) ||
            strcmp(after, ".kd") == 0)
            return strlen(endings[i]);
    }
    if (string_starts_with(rest, "[clone ") || string_starts_with(rest, OVERLOAD_TAG)) {
        const size_t length = strcspn(rest, "]");
        return length + (rest[length] == ']');
    }
    return *rest == ' ';
}

/* The length of the "(int)" of "(int)4", or 0. */
static size_t length_of_cast(const char *rest)
{
    if (*rest != '(')
        return 0;
    const char *close = rest + 1 + strcspn(rest + 1, "()");
    const bool is_cast = *close == ')' && (isdigit((unsigned char)close[1]) || close[1] == '-');
    return is_cast ? (size_t)(close + 1 - rest) : 0;
}

/* Writes a truth value as a number, since one demangler's `true` is another's `(bool)1`, and a number without its
 * type. */
static void add_word(const char *word, size_t length, struct text *out)
{
    const size_t digits = strspn(word, "0123456789");
    if (length == strlen("true") && string_starts_with(word, "true"))
        text_add_char(out, '1');
    else if (length == strlen("false") && string_starts_with(word, "false"))
        text_add_char(out, '0');
    else
        text_append(out, word, digits > 0 && digits + strspn(word + digits, "uUlL") == length ? digits : length);
}

void name_add_plain_spelling(const char *name, struct text *out)
{
    const char *rest = name + (string_starts_with(name, "void ") ? strlen("void ") : 0);
    bool follows_word = false;
    while (*rest) {
        size_t length = 0;
        while (is_in_word(rest[length]))
            length++;
        if (length > 0) {
            /* The blank of "unsigned int" stays, or it would equal a type named unsignedint. */
            text_add(out, follows_word ? " " : "");
            add_word(rest, length, out);
            follows_word = true;
            rest += length;
            continue;
        }
        const size_t noise = length_of_noise(rest);
        const size_t skipped = noise > 0 ? noise : length_of_cast(rest);
        if (skipped == 0) {
            text_add_char(out, *rest);
            follows_word = false;
        }
        rest += MAX(skipped, 1);
    }
}
