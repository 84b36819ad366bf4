/* A compiled PCRE2 expression. It holds its own match state, so one thread uses it at a time. */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum pattern_case {
    PATTERN_EXACT_CASE,
    PATTERN_SMART_CASE, /* case is ignored unless the pattern has a capital */
};

struct pattern;

struct pattern_match {
    bool found;
    size_t start, length; /* in bytes of the subject */
};

bool pattern_compile(const char *expression, enum pattern_case letter_case, struct pattern **out, struct error *err);

/* False when the search had to give up, as on runaway backtracking. */
bool pattern_search(struct pattern *pattern, const char *subject, struct pattern_match *match, struct error *err);
void pattern_free(struct pattern *pattern);

/* Capitals in escapes such as \S do not count. */
bool pattern_has_capital(const char *expression);
