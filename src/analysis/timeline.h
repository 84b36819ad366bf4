/* The selection as lanes along time. Making it takes one pass. After that, what a lane did in any stretch of time is a
 * few binary searches away, so a picture costs by its width. */
#pragma once

#include "query/selection.h"

/* A lane is a row of pieces that do not overlap. Each is the part of a dispatch past those that started before it. */
struct lane {
    uint32_t id; /* the same under any filter */
    uint32_t gpu;
    bool is_stream; /* else it is the whole GPU */
    int64_t stream;
    int64_t calls;

    size_t count;
    uint32_t *rows; /* the dispatch of each piece */
    int64_t *busy;  /* one more than those: the lengths of the pieces before each, added */
};

/* Start from {0}. */
struct timeline {
    const struct selection *selection; /* borrowed */
    struct lane *lanes; /* those with selected work: each GPU, followed by its streams if they were asked for */
    size_t count;
};

/* Free the timeline whatever this returns. */
bool timeline_build(const struct selection *selection, bool with_streams, const struct progress *progress,
                    struct timeline *out, struct error *err);
void timeline_free(struct timeline *timeline);

struct piece {
    int64_t start, end;
    uint32_t row;
};

struct piece lane_piece(const struct timeline *timeline, const struct lane *lane, size_t place);
/* The place of the first piece that ends after `time`; `count` if there is none. */
size_t lane_seek(const struct timeline *timeline, const struct lane *lane, int64_t time);

/* Of more pieces than this, a slice looks at so many, spread evenly over its busy time. */
enum { SLICE_SAMPLES = 24 };

struct slice {
    int64_t busy;      /* exact */
    uint32_t category; /* with the most of it; this and the next mean nothing without busy time */
    uint32_t row;      /* the dispatch of that category with the most */
};

struct slice lane_slice(const struct timeline *timeline, const struct lane *lane, int64_t from, int64_t to);
