/* The files that may make up one run, and what they are to each other. */
#pragma once

#include "names/rank_names.h"
#include "profile/profile.h"

enum gathering {
    FOUND_IN_FOLDER, /* they may turn out to be copies, or of several runs */
    NAMED_BY_USER,
};

struct member {
    const char *path;
    const char *name;        /* the end of `path`, with its folder unless all are in one */
    struct profile *profile; /* NULL if it gave none, or has been left out */
    bool is_library;
    bool is_idle;                    /* it is a rank, but has no GPU work */
    int64_t stated_rank, named_rank; /* from its content and from its path; each may be NO_VALUE */
    struct tally *tallies;           /* by kernel, while members_drop_repeats needs them */

    /* Set by members_find_captures. */
    int64_t start, end;           /* of its work, in nanoseconds from 1970; NO_VALUE if unknown */
    const struct member *earlier; /* the capture before it of the same process, or NULL */
    struct member *later;
};

struct members {
    struct member *list;
    size_t count;
    struct notes notes;
};

/* The rank that its content or its name gives, or NO_VALUE. */
static inline int64_t member_rank(const struct member *member)
{
    return member->stated_rank != NO_VALUE ? member->stated_rank : member->named_rank;
}

/* Whether their contents or their names give them different ranks. */
bool members_differ_in_rank(const struct member *a, const struct member *b);
void member_leave_out(struct member *member);

/* Leaves out, with a note, each member whose work the others hold too. False when memory runs out. */
bool members_drop_repeats(struct members *members, enum gathering gathering);

/* Links the captures of each process, in the order of time. False when memory runs out. */
bool members_find_captures(struct members *members);
/* Call it after members_find_captures. Fails if the members belong to several runs, unless `wanted` is the number of
 * one; the others are then left out. `run_count` gets the number of runs. */
bool members_choose_run(struct members *members, const char *wanted, int64_t *run_count, struct error *err);
