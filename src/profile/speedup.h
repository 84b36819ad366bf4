/* Nsight Compute's estimates of what its advice is worth. Only a global one is time saved. */
#pragma once

#include "base/text.h"

/* As reports number them. */
enum speedup_kind { SPEEDUP_UNKNOWN, SPEEDUP_LOCAL, SPEEDUP_GLOBAL };

struct speedup {
    enum speedup_kind kind;
    double pct; /* NaN for none */
};

/* Returns the share of time saved, or NaN. Any other kind of estimate is appended to `advice` as a sentence, so that it
 * is never ranked with time savings or added to them. */
double speedup_settle(struct speedup speedup, struct text *advice);
/* Where such a sentence starts in the advice, or else its length. Libraries keep nothing else of that estimate. */
size_t speedup_words_at(const char *advice);
