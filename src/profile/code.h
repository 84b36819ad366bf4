/* What was counted at each instruction of the measured launches, and where those instructions come from. Start from
 * {0}. Running out of memory sets `failed`, and later changes do nothing. */
#pragma once

#include "base/interner.h"
#include "base/number.h"
#include "profile/counters.h"

#define NO_CODE UINT32_MAX

/* An internal counter, which gives a launch the id of its listing. */
#define COUNTER_LISTING "gpuscope__code_listing"

/* These numbers are stored in libraries. */
enum code_measure {
    CODE_SAMPLES, /* of a warp that waited, for the reason in `text` */
    CODE_ISSUED,  /* samples of a warp that did not */
    CODE_EXECUTED,
    CODE_SHARED, /* wavefronts */
    CODE_SHARED_IDEAL,
    CODE_GLOBAL, /* sectors */
    CODE_GLOBAL_IDEAL,
    CODE_MARKER, /* a remark of the profiler's rules, in `text`. Its value is 1 if it is about the whole line */
    CODE_MEASURE_COUNT
};

/* Every text is an id in the `texts` of struct code, or NO_CODE. */
struct code_file {
    uint32_t path, text;
    int64_t size, changed; /* in bytes, and in seconds from 1970; 0 if unknown */
};

struct code_function {
    uint32_t symbol, name;
    uint32_t report; /* the file that has its machine code, or NO_CODE */
    uint64_t size;
    uint64_t hash; /* of that code, since a tuner compiles many functions under one name */
};

struct code_place {
    uint32_t file, line; /* with a line of 0, the file's path is whatever else AMD's profiler said of the place */
    uint32_t inlined;    /* the name of the function that the line is in, if that was inlined */
    uint32_t caller;     /* an earlier place, or NO_CODE */
};

struct code_instruction {
    uint32_t function;
    uint32_t place; /* the innermost, or NO_CODE */
    uint32_t text, access;
    int64_t offset; /* in its function; NO_VALUE if unknown */
};

struct code_count {
    uint32_t instruction, measure, text;
    int64_t value;
};

/* The counts of one launch. */
struct code_listing {
    uint64_t id; /* small enough for a counter */
    uint32_t first, count;
    uint32_t measures; /* a bit for each that was collected */
    int64_t interval;  /* cycles between two samples; 0 if unknown */
};

#define CODE_LIST(type)         \
    struct {                    \
        struct type *list;      \
        size_t count, capacity; \
    }

struct code {
    struct interner texts;
    CODE_LIST(code_file) files;
    CODE_LIST(code_function) functions;
    CODE_LIST(code_place) places;
    CODE_LIST(code_instruction) instructions;
    CODE_LIST(code_count) counts;
    CODE_LIST(code_listing) listings;
    bool failed;
};

/* Appends to one of the lists, and gives the item's index, or NO_CODE after a failure. */
#define CODE_ADD(code, member, ...)                                                          \
    code_append(code, &(code)->member.list, &(code)->member.count, &(code)->member.capacity, \
                &(__typeof__(*(code)->member.list)){__VA_ARGS__}, sizeof *(code)->member.list)
uint32_t code_append(struct code *code, void *list, size_t *count, size_t *capacity, const void *item, size_t size);

/* NO_CODE for NULL and "". */
uint32_t code_add_text(struct code *code, const char *text);
/* "" for NO_CODE. */
const char *code_text(const struct code *code, uint32_t id);

/* Appends all of `other`. */
void code_merge(struct code *code, const struct code *other);
/* Whether every index in it is in range, and no sum of its counts can overflow. */
bool code_is_valid(const struct code *code);
void code_free(struct code *code);
