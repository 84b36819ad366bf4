/* A mangled name refers to its types (S_) and template arguments (T_) by their number, so a rewriting must keep both
 * counts. What should not be shown therefore stays in its place, inside a `sizeof...` whose operands are never spelled.
 * Nothing here knows the grammar: to learn where a part ends, it asks whether a changed name still parses. */
#include "names/older_mangling.h"

#include <ctype.h>
#include <string.h>

#include "base/array.h"

enum {
    MOST_NOVELTIES = 128,
    MOST_PARSED_BYTES = 1 << 20, /* for one name, which bounds its time to a few milliseconds */
};

/* Around a hidden part and the template argument that it joins. The demangler spells these as the marks below. */
#define HIDE "Xu1\1XsP"
#define SHOW "EE"
#define END_SHOWN "Xu1\2EEEE"
/* Around a hidden part that becomes an argument of its own, the last one. */
#define HIDE_LAST "Xu1\3XsPX"
#define END_LAST "EEEEE"
static const char *const marks[] = {"\1(1, ", ", \2())", ", \3(1)"};

enum novelty_kind {
    NOVELTY_VALUE,   /* Tn <type> before an argument, for `template <auto V>` or `template <class T, T V>` */
    NOVELTY_CONCEPT, /* Tk <name> before an argument, for `template <integral T>` */
    NOVELTY_PLAIN,   /* Ty or Tp, or Tt <declarations> E for a template as a parameter */
    NOVELTY_BIT_INT, /* DB <bits> _, or DU for an unsigned one */
};

struct novelty {
    enum novelty_kind kind;
    size_t at, length;
};

struct search {
    mangling_check *is_well_formed;
    struct text name;
    struct text masked; /* the name with a known form of the same length in the place of each novelty */
    struct text trial;
    struct novelty novelties[MOST_NOVELTIES];
    size_t count;
    size_t parsed_bytes;
};

static bool is_spent(const struct search *search)
{
    return search->parsed_bytes > MOST_PARSED_BYTES;
}

/* Whether the masked name parses with `before` and `after` around a part, whose first `dropped` bytes are left out. */
static bool parses_with(struct search *search, size_t from, size_t dropped, size_t to, const char *before,
                        const char *after)
{
    const char *masked = text_string(&search->masked);
    search->parsed_bytes += search->masked.length;
    if (is_spent(search))
        return false;
    text_truncate(&search->trial, 0);
    text_printf(&search->trial, "%.*s%s%.*s%s%s", (int)from, masked, before, (int)(to - from - dropped),
                masked + from + dropped, after, masked + to);
    return !search->trial.failed && search->is_well_formed(text_string(&search->trial));
}

static bool parses(struct search *search)
{
    return parses_with(search, 0, 0, 0, "", "");
}

/* The length of a Tt whose declarations add nothing that could be referred to, or 0. */
static size_t length_of_template_declaration(const char *start)
{
    const char *at = start + strlen("Tt");
    for (;;) {
        if (string_starts_with(at, "Ty") || string_starts_with(at, "Tp"))
            at += strlen("Ty");
        else if (string_starts_with(at, "TnDa"))
            at += strlen("TnDa");
        else if (string_starts_with(at, "Tn") && at[2] && strchr("bcahstijlmxy", at[2]))
            at += strlen("Tni");
        else
            return *at == 'E' && at > start + strlen("Tt") ? (size_t)(at + 1 - start) : 0;
    }
}

/* Its length is 0 if nothing there looks like a novelty. */
static struct novelty novelty_at(const char *name, size_t at)
{
    const char *here = name + at;
    /* DT is a decltype, whose operator may be `nt` or `pl`. */
    const bool may_be_operator = here[-1] == 'D' && here[1] && islower((unsigned char)here[2]);
    if (here[0] == 'T' && here[1] && strchr("nkyp", here[1]) && !may_be_operator)
        return (struct novelty){here[1] == 'n'   ? NOVELTY_VALUE
                                : here[1] == 'k' ? NOVELTY_CONCEPT
                                                 : NOVELTY_PLAIN,
                                at, 2};
    if (string_starts_with(here, "Tt"))
        return (struct novelty){NOVELTY_PLAIN, at, length_of_template_declaration(here)};
    const size_t digits = here[0] == 'D' && (here[1] == 'B' || here[1] == 'U') ? strspn(here + 2, "0123456789") : 0;
    return (struct novelty){NOVELTY_BIT_INT, at, digits > 0 && digits < 7 && here[2 + digits] == '_' ? digits + 3 : 0};
}

/* A pack stands for a declaration, and a vendor's type for an integer. */
static bool mask_novelties(struct search *search)
{
    const char *name = text_string(&search->name);
    text_truncate(&search->masked, 0);
    text_add(&search->masked, name);
    search->count = 0;
    for (size_t at = strlen("_Z"); at < search->masked.length; at++) {
        const struct novelty novelty = novelty_at(name, at);
        if (novelty.length == 0)
            continue;
        if (search->count == MOST_NOVELTIES)
            return false;
        search->novelties[search->count++] = novelty;
        char *mask = search->masked.data + at;
        const bool is_type = novelty.kind == NOVELTY_BIT_INT;
        memset(mask, 'v', novelty.length);
        mask[0] = is_type ? 'u' : 'J';
        mask[is_type ? 1 : novelty.length - 1] = (char)(is_type ? '0' + (int)novelty.length - 2 : 'E');
        at += novelty.length - 1;
    }
    return !search->masked.failed;
}

/* Where the type that starts at `from` ends, or 0. It is tried as that of a cast, since little else can end in "_". */
static size_t end_of_type(struct search *search, size_t from, bool precedes_value)
{
    const char *masked = text_string(&search->masked);
    for (size_t to = from + 1; to < search->masked.length && !is_spent(search); to++) {
        const bool may_end = precedes_value ? strchr("LXJ", masked[to]) != NULL : masked[to] != 'I';
        if (may_end && parses_with(search, from, 0, to, "Xcv", "_EE"))
            return to;
    }
    return 0;
}

/* The same for an argument that is a literal or an expression, which is tried as the placement of a `new`. */
static size_t end_of_value(struct search *search, size_t from)
{
    const char *masked = text_string(&search->masked);
    const size_t wrapper = masked[from] == 'X'; /* X <expression> E */
    for (size_t to = from + 2; to < search->masked.length && !is_spent(search); to++) {
        if (masked[to - 1] == 'E' && parses_with(search, from, wrapper, to - wrapper, "Xnw", wrapper ? "_vE" : "_vEE"))
            return to;
    }
    return 0;
}

/* Finds a requires-clause, which is Q <expression>, by the name parsing without it. That of the function ends the name,
 * and nothing refers to it. That of the template ends the arguments. */
static bool remove_constraint(struct search *search)
{
    const size_t length = search->masked.length;
    const char *name = text_string(&search->name);
    for (const char *q = strchr(name, 'Q'); q && !is_spent(search); q = strchr(q + 1, 'Q')) {
        const size_t at = (size_t)(q - name);
        if (at + 1 < length && parses_with(search, at, length - at, length, "", "")) {
            text_truncate(&search->name, at);
            return true;
        }
    }
    for (const char *q = strchr(name, 'Q'); q; q = strchr(q + 1, 'Q')) {
        for (const char *end = strchr(q, 'E'); end && !is_spent(search); end = strchr(end + 1, 'E')) {
            if (!parses_with(search, (size_t)(q - name), 1, (size_t)(end - name), "Xnw", "_vEE"))
                continue;
            struct text rest = {0};
            text_printf(&rest, "%.*s" HIDE_LAST "%.*s" END_LAST "%s", (int)(q - name), name, (int)(end - q - 1), q + 1,
                        end);
            text_free(&search->name);
            search->name = rest;
            return !rest.failed;
        }
    }
    return false;
}

/* Only an identifier can hold a question mark. */
static void drop_false_novelties(struct search *search)
{
    size_t count = 0;
    for (size_t i = 0; i < search->count; i++) {
        const struct novelty novelty = search->novelties[i];
        if (!parses_with(search, novelty.at, 1, novelty.at + 1, "?", ""))
            search->novelties[count++] = novelty;
    }
    search->count = count;
}

/* Appends the name from `from` to `to`, rewritten. */
static bool rewrite(struct search *search, size_t from, size_t to, struct older_mangling *out);

/* The demangler joins a type with the pointers and references around it. Inside the hiding it cannot, and only these
 * kinds are then still spelled rightly. */
static bool is_plain_type(const char *type)
{
    if (*type == 'P')
        type += strspn(type, "PK");
    if (*type == 'D')
        return type[1] && strchr("hFBUv", type[1]);
    return isdigit((unsigned char)*type) || (islower((unsigned char)*type) && *type != 'r') || *type == 'N' ||
           string_starts_with(type, "St");
}

/* Appends a declaration and the argument that it joins. Returns where the rest starts, or 0. */
static size_t rewrite_declaration(struct search *search, const struct novelty *novelty, struct older_mangling *out)
{
    const char *name = text_string(&search->name);
    const bool is_value = novelty->kind == NOVELTY_VALUE;
    const size_t from = novelty->at + novelty->length;
    const size_t to = end_of_type(search, from, is_value);
    if (to == 0)
        return 0;
    /* These add nothing that could be referred to: `auto`, `int`, and a concept outside any namespace but std. */
    const bool is_simple = is_value ? (to - from == 1 || (to - from == 2 && name[from] == 'D'))
                                    : name[from] != 'N' && !memchr(name + from, 'I', to - from);
    if (is_simple)
        return to;
    const size_t argument = to + (name[to] == 'J'); /* of a pack, the first element */
    if (is_value ? name[argument] != 'L' && name[argument] != 'X' : !is_plain_type(name + argument))
        return 0;
    const size_t end = is_value ? end_of_value(search, argument) : end_of_type(search, argument, false);
    text_add(&out->name, argument > to ? "J" HIDE : HIDE);
    text_add(&out->name, is_value ? "" : "L_Z"); /* a concept is a name, and no type */
    if (end == 0 || !rewrite(search, from, to, out))
        return 0;
    text_add(&out->name, is_value ? SHOW : "E" SHOW);
    if (!rewrite(search, argument, end, out))
        return 0;
    text_add(&out->name, END_SHOWN);
    return end;
}

static bool rewrite(struct search *search, size_t from, size_t to, struct older_mangling *out)
{
    const char *name = text_string(&search->name);
    for (const struct novelty *novelty = search->novelties; novelty < search->novelties + search->count; novelty++) {
        if (novelty->at < from || novelty->at >= to)
            continue;
        text_append(&out->name, name + from, novelty->at - from);
        from = novelty->at + novelty->length;
        if (novelty->kind == NOVELTY_BIT_INT) {
            const char *type = name[novelty->at + 1] == 'U' ? "unsigned _BitInt" : "_BitInt";
            const size_t digits = novelty->length - strlen("DB_");
            text_printf(&out->name, "u%zu%s(%.*s)", strlen(type) + digits + 2, type, (int)digits,
                        name + novelty->at + 2);
            continue;
        }
        out->has_lost_detail = true;
        if (novelty->kind != NOVELTY_PLAIN)
            from = rewrite_declaration(search, novelty, out);
        if (from == 0 || from > to)
            return false;
    }
    text_append(&out->name, name + from, to - from);
    return true;
}

static bool find(struct search *search, struct older_mangling *out)
{
    if (!mask_novelties(search))
        return false;
    if (!parses(search)) {
        out->has_lost_detail = true;
        if (!remove_constraint(search) || !mask_novelties(search))
            return false;
    }
    drop_false_novelties(search);
    return rewrite(search, 0, search->name.length, out) && !is_spent(search) && !out->name.failed;
}

bool older_mangling_find(const char *name, size_t length, mangling_check *is_well_formed, struct older_mangling *out)
{
    struct search search = {.is_well_formed = is_well_formed};
    text_append(&search.name, name, length);
    const bool ok = !search.name.failed && !strpbrk(name, "\1\2\3") && find(&search, out);
    text_free(&search.name);
    text_free(&search.masked);
    text_free(&search.trial);
    return ok;
}

bool older_mangling_clean(struct text *demangled)
{
    size_t length = 0;
    for (const char *at = text_string(demangled); *at;) {
        size_t mark = 0;
        while (mark < COUNT_OF(marks) && !string_starts_with(at, marks[mark]))
            mark++;
        if (mark < COUNT_OF(marks))
            at += strlen(marks[mark]);
        else
            demangled->data[length++] = *at++;
    }
    text_truncate(demangled, length);
    return !strpbrk(text_string(demangled), "\1\2\3");
}
