/* The kernels of a profile that a replayed graph may borrow from, in the order of their launches. */
#pragma once

#include "host/launch_context.h"

/* Hashes of what tells one kernel's launch from another's, in any profile. */
struct signature {
    uint64_t name;  /* 0 for what is no kernel of the program's: a copy, a memset or the runtime's stand-in for one */
    uint64_t shape; /* of its grid and block; 0 if they are unknown */
};

/* A new array by launch config. NULL when memory runs out. */
struct signature *signatures_of(const struct profile *profile);

enum lender_key {
    BY_NAME,
    BY_SIGNATURE,
    BY_CAPTURE_LENGTH, /* the number of launches in a capture, at its first; 0 at the others */
    LENDER_KEY_COUNT,
};

struct lender {
    const struct profile *profile;
    const struct launch_contexts *contexts;
    struct signature *signatures;
    uint32_t *rows; /* GPU by GPU, or capture by capture */
    uint32_t count;
    struct places {
        uint32_t first, end;
    } * frame_places; /* by frame: the places in `rows` that it spans */
    struct lender_index {
        uint64_t *keys;
        uint32_t *places;
    } indexes[LENDER_KEY_COUNT];
};

/* Free the lender whatever this returns. False when memory runs out. */
bool lender_open(const struct profile *profile, const struct launch_contexts *contexts, struct lender *out);
void lender_free(struct lender *lender);

/* Where a key occurs: rising places in `rows`. */
struct occurrences {
    const uint32_t *places;
    uint32_t count;
};

struct occurrences lender_find(const struct lender *lender, enum lender_key kind, uint64_t key);

static inline uint64_t signature_key(struct signature signature)
{
    return signature.name * 31 + signature.shape;
}

static inline struct signature lender_signature(const struct lender *lender, uint32_t place)
{
    return lender->signatures[dispatch_launch(lender->profile, lender->rows[place])];
}

/* The innermost frame from `frame` outwards that is worth borrowing, and launches nothing outside `window`. NO_PARENT
 * if there is none. */
uint32_t lender_next_frame(const struct lender *lender, uint32_t frame, struct places window);
