#include "names/demangle.h"

#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#include <demangle.h>
#include <setjmp.h>

#include "base/text.h"
#include "names/kernel.h"

/* Real names need the demangler's recursion limit lifted. It then spends stack, and far longer names overflow it. */
enum { LONGEST_DEMANGLED_BYTES = 16 << 10 };

struct spelling {
    struct text text;
    jmp_buf too_long;
};

/* A short mangled name can expand to gigabytes through back-references. The callback form of the demangler allocates
 * only on the stack, so it is safe to jump out of it. */
static void take_part(const char *part, size_t length, void *context)
{
    struct spelling *spelling = context;
    if (spelling->text.length + length > LONGEST_NAME_BYTES)
        longjmp(spelling->too_long, 1);
    text_append(&spelling->text, part, length);
}

static bool spell(const char *name, struct spelling *spelling)
{
    if (setjmp(spelling->too_long) != 0)
        return false;
    return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT, take_part, spelling) != 0;
}

char *demangle(const char *name)
{
    struct spelling spelling = {.text = {0}};
    if (string_starts_with(name, "_Z") && strlen(name) <= LONGEST_DEMANGLED_BYTES && spell(name, &spelling))
        return text_take(&spelling.text);
    text_free(&spelling.text);
    return string_copy(name);
}

char *demangle_kernel(const char *name)
{
    return demangle(*name ? name : UNNAMED_KERNEL);
}
