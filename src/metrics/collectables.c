#include "metrics/collectables.h"

#include <string.h>
#include <strings.h>

#include "base/array.h"

#define PREFIX "_collect."
#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$"

/* Formulas that use themselves, or each use the next one twice, would otherwise fill the stack or the memory. */
enum { MAX_DEPTH = 64, LONGEST_BYTES = 1 << 20 };

struct span {
    const char *start, *end;
};

enum scope {
    OVER_ALL,      /* a named formula gives one value for all the dispatches */
    IN_REDUCTION,  /* as in MIN(_collect.a): it gives a value for each */
    OF_A_DISPATCH, /* inside such a formula, where a sum or a mean is of one value */
};

struct expander {
    const struct collectables *collectables;
    struct text *out;
    int depth;
    struct error *err;
};

bool collectables_add(struct collectables *collectables, const char *name, const char *formula, struct error *err)
{
    uint32_t id = 0;
    if (interner_find(&collectables->names, name, strlen(name), &id))
        return error_set(err, "%s is defined twice", name);
    return (interner_append(&collectables->formulas, formula, strlen(formula), &id) &&
            interner_add(&collectables->names, name, strlen(name), &id)) ||
           error_no_memory(err);
}

static bool is_word(struct span span, const char *word)
{
    return (size_t)(span.end - span.start) == strlen(word) && strncasecmp(span.start, word, strlen(word)) == 0;
}

/* The comma or bracket that ends the argument, or else the end of the span. */
static const char *end_of_argument(struct span rest)
{
    const char *at = rest.start;
    for (int open = 0; at < rest.end && (open > 0 || (*at != ',' && *at != ')')); at++)
        open += (*at == '(') - (*at == ')');
    return at;
}

static bool expand(struct expander *expander, struct span formula, enum scope scope);

static bool expand_in_brackets(struct expander *expander, struct span formula, enum scope scope)
{
    text_add_char(expander->out, '(');
    const bool ok = expand(expander, formula, scope);
    text_add_char(expander->out, ')');
    return ok;
}

static bool expand_name(struct expander *expander, struct span word, enum scope scope)
{
    const char *name = word.start + strlen(PREFIX);
    uint32_t id = 0;
    if (!interner_find(&expander->collectables->names, name, (size_t)(word.end - name), &id))
        return error_set(expander->err, "%.*s is not defined in " COLLECTABLES_FILE, (int)(word.end - word.start),
                         word.start);
    const char *formula = interner_key(&expander->collectables->formulas, id);
    return expand_in_brackets(expander, (struct span){formula, formula + strlen(formula)},
                              scope == OVER_ALL ? OVER_ALL : OF_A_DISPATCH);
}

/* `rest` starts after the opening bracket, and is left after the closing one. */
static bool expand_composite(struct expander *expander, bool is_ratio, struct span *rest, enum scope scope)
{
    size_t count = 0;
    text_add_char(expander->out, '(');
    for (bool has_more = true; has_more; count++) {
        const char *end = end_of_argument(*rest);
        if (end == rest->end)
            return error_set(expander->err, "expected ) at the end");
        text_add(expander->out, count == 0 ? "" : is_ratio ? " / " : " + ");
        if (!expand_in_brackets(expander, (struct span){rest->start, end}, scope))
            return false;
        has_more = *end == ',';
        rest->start = end + 1;
    }
    text_add_char(expander->out, ')');
    return !is_ratio || count == 2 || error_set(expander->err, "COLLECT_RATIO takes 2 arguments");
}

/* `rest` starts after the opening bracket, and is left after what was written out. */
static bool expand_call(struct expander *expander, struct span name, struct span *rest, enum scope scope)
{
    if (is_word(name, "COLLECT_SUM") || is_word(name, "COLLECT_RATIO"))
        return expand_composite(expander, is_word(name, "COLLECT_RATIO"), rest, scope);
    const struct span argument = {rest->start, end_of_argument(*rest)};
    const bool is_alone = argument.end < rest->end && *argument.end == ')';
    const bool adds_up = is_word(name, "SUM") || is_word(name, "AVG");
    const bool reduces = adds_up || is_word(name, "MEDIAN") || is_word(name, "STD") || is_word(name, "QUANTILE") ||
                         (is_alone && (is_word(name, "MIN") || is_word(name, "MAX")));
    if (!adds_up || scope != OF_A_DISPATCH)
        text_append(expander->out, name.start, (size_t)(name.end - name.start));
    text_add_char(expander->out, '(');
    if (!reduces || scope != OVER_ALL)
        return true;
    rest->start = argument.end;
    return expand(expander, argument, IN_REDUCTION);
}

static bool expand(struct expander *expander, struct span formula, enum scope scope)
{
    if (++expander->depth > MAX_DEPTH || expander->out->length > LONGEST_BYTES)
        return error_set(expander->err, "it has no end when written out; a named formula may not use itself");
    bool ok = true;
    while (ok && formula.start < formula.end) {
        const struct span word = {formula.start, formula.start + MAX(strspn(formula.start, NAME_BYTES), 1)};
        const char *next = word.end + strspn(word.end, " \t\n");
        formula.start = word.end;
        if (string_starts_with(word.start, PREFIX)) {
            ok = expand_name(expander, word, scope);
        } else if (strchr(NAME_BYTES, *word.start) && *next == '(') {
            formula.start = next + 1;
            ok = expand_call(expander, word, &formula, scope);
        } else {
            text_append(expander->out, word.start, (size_t)(word.end - word.start));
        }
    }
    expander->depth--;
    return ok;
}

bool collectables_expand(const struct collectables *collectables, const char *formula, struct text *out,
                         struct error *err)
{
    struct expander expander = {collectables, out, 0, err};
    bool ok = true;
    /* Other formulas stay exactly as they were written. */
    if (strstr(formula, PREFIX) || strcasestr(formula, "COLLECT_"))
        ok = expand(&expander, (struct span){formula, formula + strlen(formula)}, OVER_ALL);
    else
        text_add(out, formula);
    return ok && (!out->failed || error_no_memory(err));
}

void collectables_free(struct collectables *collectables)
{
    interner_free(&collectables->names);
    interner_free(&collectables->formulas);
}
