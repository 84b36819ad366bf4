#include "base/pattern.h"

#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/array.h"
#include "base/progress.h"
#include <string.h>

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match_data;
    pcre2_match_context *limits;
    size_t searched_bytes;
};

enum {
    STEPS_PER_PLACE = 10000000,
    STEPS_PER_QUICK_SEARCH = 100000000,
    MOST_HEAP_KB = 256 << 10,
    LONGEST_SEARCH_SECONDS = 2,
    INTERPRETED_BYTES = 1024, /* compiling to machine code costs about as much as interpreting over these */
    STARTS_A_LINE = 2,        /* what PCRE2 says of a pattern such as .*a, which it tries nowhere else */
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
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED,
                                     PCRE2_USE_OFFSET_LIMIT | (caseless ? PCRE2_CASELESS : 0), &status, &offset, NULL);
    if (!code)
        return error_set(err, "%s at character %zu", describe(status).text, (size_t)offset);

    struct pattern *pattern = malloc(sizeof *pattern);
    if (!pattern) {
        pcre2_code_free(code);
        return error_no_memory(err);
    }
    *pattern = (struct pattern){code, pcre2_match_data_create(1, NULL), pcre2_match_context_create(NULL), 0};
    if (!pattern->match_data || !pattern->limits) {
        pattern_free(pattern);
        return error_no_memory(err);
    }
    pcre2_set_heap_limit(pattern->limits, MOST_HEAP_KB);
    *out = pattern;
    return true;
}

/* For a match that starts from `first` to `last`, which may be PCRE2_UNSET. */
static int search(struct pattern *pattern, const char *subject, size_t length, size_t first, size_t last, size_t steps)
{
    pcre2_set_offset_limit(pattern->limits, last);
    pcre2_set_match_limit(pattern->limits, (uint32_t)MIN(steps, STEPS_PER_PLACE));
    const int status =
        pcre2_match(pattern->code, (PCRE2_SPTR)subject, length, first, 0, pattern->match_data, pattern->limits);
    /* A repeated group over a name of several kilobytes can outgrow the small stack of compiled code. */
    return status != PCRE2_ERROR_JIT_STACKLIMIT ? status
                                                : pcre2_match(pattern->code, (PCRE2_SPTR)subject, length, first,
                                                              PCRE2_NO_JIT, pattern->match_data, pattern->limits);
}

/* PCRE2 restarts its step count at each starting position, so its limit is weak on a long name. A search that exceeds
 * its share at some position is therefore repeated one position at a time, with a time limit. */
static int search_within_limits(struct pattern *pattern, const char *subject)
{
    const size_t length = strlen(subject);
    /* Where the system forbids executable memory, the interpreter gives the same answers. */
    if (pattern->searched_bytes < INTERPRETED_BYTES && (pattern->searched_bytes += length + 1) >= INTERPRETED_BYTES)
        pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE);
    int status = search(pattern, subject, length, 0, PCRE2_UNSET, STEPS_PER_QUICK_SEARCH / (length + 1));
    if (status != PCRE2_ERROR_MATCHLIMIT)
        return status;
    const int64_t deadline = clock_now_ns() + LONGEST_SEARCH_SECONDS * INT64_C(1000000000);
    uint32_t options = 0;
    uint32_t first_kind = 0;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_ALLOPTIONS, &options);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_FIRSTCODETYPE, &first_kind);
    status = PCRE2_ERROR_NOMATCH;
    for (size_t place = 0; status == PCRE2_ERROR_NOMATCH && place <= (options & PCRE2_ANCHORED ? 0 : length); place++) {
        if (place > 0 && first_kind == STARTS_A_LINE && subject[place - 1] != '\n')
            continue;
        status = clock_now_ns() < deadline ? search(pattern, subject, length, place, place, STEPS_PER_PLACE)
                                           : PCRE2_ERROR_MATCHLIMIT;
    }
    return status;
}

bool pattern_search(struct pattern *pattern, const char *subject, struct pattern_match *match, struct error *err)
{
    const int status = search_within_limits(pattern, subject);
    if (status == PCRE2_ERROR_NOMEMORY)
        return error_no_memory(err);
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
    pcre2_match_context_free(pattern->limits);
    pcre2_code_free(pattern->code);
    free(pattern);
}
