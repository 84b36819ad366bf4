/* The samples of the program counter in the selected kernels, added up by innermost line or by instruction. */
#pragma once

#include "analysis/selected_code.h"
#include "base/keyed.h"

/* Its texts are ids in the code's. */
struct hot_spot {
    uint32_t instruction; /* the first that was added */
    uint32_t path, line;  /* as in struct code_place; NO_CODE and 0 if it has no place */
    uint32_t function;    /* the name; NO_CODE if it has code of several */
    bool is_instruction;
    int64_t count;
    int64_t issued;       /* NO_VALUE unless all of its sampling was stochastic */
    uint32_t main_reason; /* NO_CODE if there is none */
    int64_t main_count;
    char *reasons; /* "WAITCNT 12, ALU_DEPENDENCY 3"; NULL if there is none */
};

/* Start from {0}. */
struct hot_spots {
    struct selected_code selected;
    struct keyed spots;
    int64_t total;
};

static inline struct hot_spot *hot_spot_at(const struct hot_spots *spots, uint32_t index)
{
    return (struct hot_spot *)spots->spots.items + index;
}

/* Samples without a place are always grouped by instruction. Free the result even on failure. */
bool hot_spots_compute(const struct selection *selection, struct scope scope, bool by_instruction,
                       const struct progress *progress, struct hot_spots *out, struct error *err);
void hot_spots_free(struct hot_spots *spots);
