#include "base/pattern.h"

#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match_data;
};

struct reason {
    char text[160];
};

static struct reason describe(int status)
{
    struct reason reason = {""};
    pcre2_get_error_message(status, (PCRE2_UCHAR *)reason.text, sizeof reason.text);
    return reason;
}

bool pattern_has_capital(const char *expression)
{
    for (const char *c = expression; *c; c++) {
        if (*c == '\\' && c[1])
            c++;
        else if (*c >= 'A' && *c <= 'Z')
            return true;
    }
    return false;
}

bool pattern_compile(const char *expression, enum pattern_case letter_case, struct pattern **out, struct error *err)
{
    const bool caseless = letter_case == PATTERN_SMART_CASE && !pattern_has_capital(expression);
    int status = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED, caseless ? PCRE2_CASELESS : 0,
                                     &status, &offset, NULL);
    if (!code)
        return error_set(err, "%s at character %zu", describe(status).text, (size_t)offset);
    /* Where the system forbids executable memory, the interpreter gives the same answers. */
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);

    struct pattern *pattern = malloc(sizeof *pattern);
    if (!pattern) {
        pcre2_code_free(code);
        return error_no_memory(err);
    }
    *pattern = (struct pattern){code, pcre2_match_data_create(1, NULL)};
    if (!pattern->match_data) {
        pattern_free(pattern);
        return error_no_memory(err);
    }
    *out = pattern;
    return true;
}

static int search(struct pattern *pattern, const char *subject, uint32_t options)
{
    return pcre2_match(pattern->code, (PCRE2_SPTR)subject, PCRE2_ZERO_TERMINATED, 0, options, pattern->match_data,
                       NULL);
}

bool pattern_search(struct pattern *pattern, const char *subject, struct pattern_match *match, struct error *err)
{
    int status = search(pattern, subject, 0);
    /* A repeated group over a name of several kilobytes can outgrow the small stack of compiled code. */
    if (status == PCRE2_ERROR_JIT_STACKLIMIT)
        status = search(pattern, subject, PCRE2_NO_JIT);
    if (status < 0 && status != PCRE2_ERROR_NOMATCH)
        return error_set(err, "%s; simplify the pattern", describe(status).text);
    *match = (struct pattern_match){.found = status >= 0};
    if (match->found) {
        const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(pattern->match_data);
        match->start = bounds[0];
        match->length = bounds[1] > bounds[0] ? bounds[1] - bounds[0] : 0;
    }
    return true;
}

void pattern_free(struct pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_data_free(pattern->match_data);
    pcre2_code_free(pattern->code);
    free(pattern);
}
