#include "names/rank_names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"

int64_t rank_in_name(const char *name)
{
    static const char *const words[] = {"rank", "worker", "tp"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        for (const char *at = name; (at = strcasestr(at, words[i])); at++) {
            const char *digits = at + strlen(words[i]);
            digits += *digits == '-' || *digits == '_';
            if (isdigit((unsigned char)*digits) && strspn(digits, "0123456789") < 8 &&
                (at == name || !isalpha((unsigned char)at[-1])))
                return strtol(digits, NULL, 10);
        }
    }
    return NO_VALUE;
}

int64_t rank_of_bare_number(const char *name)
{
    const size_t digits = strspn(name, "0123456789");
    return digits > 0 && digits < 8 && !name[digits] ? strtol(name, NULL, 10) : NO_VALUE;
}
