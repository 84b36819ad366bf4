#include "names/demangle.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#include <demangle.h>
#include <setjmp.h>

#include "base/text.h"
#include "names/kernel.h"
#include "names/older_mangling.h"

/* Real names need the demangler's recursion limit lifted. It then spends stack, and far longer names overflow it. */
enum { LONGEST_DEMANGLED_BYTES = 16 << 10 };
enum { OPTIONS = DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT };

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
    text_truncate(&spelling->text, 0);
    if (setjmp(spelling->too_long) != 0)
        return false;
    return cplus_demangle_v3_callback(name, OPTIONS, take_part, spelling) != 0;
}

static void stop_spelling(const char *part, size_t length, void *context)
{
    (void)part;
    (void)length;
    longjmp(*(jmp_buf *)context, 1);
}

/* The demangler writes nothing until it has parsed the whole name. */
static bool is_well_formed(const char *name)
{
    jmp_buf has_parsed;
    if (setjmp(has_parsed) != 0)
        return true;
    cplus_demangle_v3_callback(name, OPTIONS, stop_spelling, &has_parsed);
    return false;
}

/* The length of the name without a suffix such as HIP's ".intern.5f0c9a". Dots at the end mean that it was cut short.
 */
static size_t length_without_suffix(const char *name)
{
    const size_t length = strcspn(name, ".");
    const char *at = name + length;
    while (isalnum((unsigned char)*at) || *at == '_' || *at == '.')
        at++;
    return *at || at[-1] == '.' ? strlen(name) : length;
}

/* FNV-1a, since a name must be spelled the same on every machine and in every version. */
static uint32_t fingerprint(const char *name, size_t length)
{
    uint32_t hash = UINT32_C(2166136261);
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)name[i]) * UINT32_C(16777619);
    return hash;
}

static bool spell_again(const char *name, struct spelling *spelling)
{
    const size_t length = length_without_suffix(name);
    struct older_mangling older = {0};
    const bool ok = older_mangling_find(name, length, is_well_formed, &older) &&
                    spell(text_string(&older.name), spelling) && older_mangling_clean(&spelling->text);
    /* Overloads may differ only in what was left out, and must not become one kernel. */
    if (ok && older.has_lost_detail)
        text_printf(&spelling->text, " " OVERLOAD_TAG "%08x]", (unsigned)fingerprint(name, length));
    if (ok && name[length])
        text_printf(&spelling->text, " [clone %s]", name + length);
    text_free(&older.name);
    return ok;
}

char *demangle(const char *name)
{
    struct spelling spelling = {.text = {0}};
    if (string_starts_with(name, "_Z") && strlen(name) <= LONGEST_DEMANGLED_BYTES &&
        (spell(name, &spelling) || spell_again(name, &spelling)))
        return text_take(&spelling.text);
    text_free(&spelling.text);
    return string_copy(name);
}

char *demangle_kernel(const char *name)
{
    return demangle(*name ? name : UNNAMED_KERNEL);
}
