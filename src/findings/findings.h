/* What to fix in a selection, and the most that each fix could save. docs/findings.md defines them. */
#pragma once

#include "metrics/metric_set.h"
#include "query/selection.h"

#define NO_SUBJECT UINT32_MAX

/* When a cost is paid. Without steps, only the start can be told. */
enum finding_when { WHEN_UNKNOWN, WHEN_START, WHEN_RECURRING, WHEN_END, WHEN_ONCE };

/* All but the first two may be NULL. */
enum finding_text {
    FINDING_ID,
    FINDING_TITLE,
    FINDING_HINT, /* the remedy in a few words */
    FINDING_EVIDENCE,
    FINDING_ADVICE,
    FINDING_QUOTE, /* the profiler's own advice, in full */
    /* Where the evidence is. */
    FINDING_VIEW,
    FINDING_BLOCK,
    FINDING_SORT,
    FINDING_ROW,     /* the cells that tell the row to look at, one a line */
    FINDING_FILTERS, /* one for each kind of filter, which replaces the selection's own of that kind */
    FINDING_TEXT_COUNT = FINDING_FILTERS + FILTER_KIND_COUNT
};

struct finding {
    char *texts[FINDING_TEXT_COUNT];
    int64_t stake; /* NO_VALUE if it cannot be told */
    enum finding_when when;
    uint32_t kernel, category; /* what it is about, where that is one; else NO_SUBJECT */
};

/* Start from {0}. */
struct findings {
    struct finding *list; /* the largest stake first */
    size_t count, capacity;
    int64_t whole;     /* the GPUs' spans, added; without start times, the total */
    int64_t unclaimed; /* idle time that no finding has, listed or not */
    /* Parts of that, which are not held against the program. */
    int64_t edge_idle, profiler_idle, unrecorded_idle;
    bool lacks_counters; /* it is a counter profile with no advice, and too few counters for any test of them */
    double least_share;  /* of the whole, below which findings are left out; in a comparison, changes */
};

struct findings_request {
    const struct selection *selection;
    const struct metric_set *metrics; /* may be NULL */
    bool keeps_small;                 /* for a comparison, in which the change decides what is listed */
    struct progress *reading;         /* for reading the host; may be NULL, as may the next */
    const struct progress *progress;
};

/* Those of a whole run are worked out once, and the cache keeps them. Free the findings whatever this returns. */
bool findings_get(const struct findings_request *request, struct findings *out, struct error *err);
/* Whether findings_get would have them at once. */
bool findings_are_kept(const struct findings_request *request);
/* Always works them out. */
bool findings_compute(const struct findings_request *request, struct findings *out, struct error *err);
/* Whether they are about time between dispatches too, and so need the host. */
bool findings_need_host(const struct profile *profile);

/* What working them out for the first time has to go through. Start from {0}. */
struct findings_cost {
    int64_t dispatches, file_bytes;
};
/* It waits for any thread that is reading the host. */
void findings_add_cost(const struct profile *profile, struct findings_cost *cost);
/* Whether that takes a few tenths of a second at most. */
bool findings_cost_is_small(const struct findings_cost *cost);

/* Appends an empty one. NULL when memory runs out. */
struct finding *findings_add(struct findings *findings, const char *id, int64_t stake);
/* Copies the text, which may be NULL. If memory runs out, that leaves its mark. */
void finding_set(struct finding *finding, enum finding_text which, const char *text);
/* Takes over the text, and leaves it empty. */
void finding_take(struct finding *finding, enum finding_text which, struct text *text);
bool findings_copy(const struct findings *findings, struct findings *copy);
void findings_free(struct findings *findings);

/* Appends a name, cut short if it is long. */
void add_brief_name(struct text *out, const char *name);
/* NULL for WHEN_UNKNOWN. */
const char *finding_when_name(enum finding_when when);
/* Lays the finding's filters over `filter`. */
bool finding_narrow(const struct finding *finding, struct filter *filter, struct error *err);
