#include "names/name_level.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "base/text.h"

/* Where the scope that ends `out` begins: `ns`, `Outer<int>`, `(anonymous namespace)`, `f(int) const`, `{lambda()#1}`.
 */
static size_t start_of_scope(const struct text *out)
{
    size_t at = out->length - (string_ends_with(text_string(out), ") const") ? strlen(" const") : 0);
    for (int depth = 0; at > 0; at--) {
        const char c = text_string(out)[at - 1];
        const bool opens = strchr("<({", c) != NULL;
        const bool closes = strchr(">)}", c) != NULL;
        if (depth == 0 && !closes && !isalnum((unsigned char)c) && c != '_')
            break;
        depth += closes - opens;
    }
    return at;
}

char *name_at_level(const char *name, int level)
{
    if (level < 1 || level >= FULL_NAME_LEVEL)
        return string_copy(name);
    struct text out = {0};
    int depth = 0;
    for (const char *at = name; *at; at++) {
        depth += *at == '<';
        const bool is_kept = depth < level;
        depth -= *at == '>' && depth > 0;
        if (is_kept && at[0] == ':' && at[1] == ':') {
            text_truncate(&out, start_of_scope(&out));
            at++;
        } else if (is_kept) {
            text_add_char(&out, *at);
        }
    }
    if (out.length == 0)
        text_add(&out, name);
    return text_take(&out);
}
