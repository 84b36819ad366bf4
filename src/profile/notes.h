/* What a user should know of how a profile was read. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "base/error.h"

/* In order of severity. Libraries store these numbers. */
enum note_kind {
    NOTE_REMARK,    /* explains a profile that was read whole */
    NOTE_WARNING,   /* something is doubtful, or data other than GPU time was left out */
    NOTE_LOST_WORK, /* GPU work is missing or wrongly timed, so the sums are unreliable */
    NOTE_LOST_RANK, /* a whole file of the run gave nothing */
    NOTE_KIND_COUNT,
};

struct note {
    enum note_kind kind;
    char *text; /* one line */
};

/* Start from {0}. Running out of memory sets `failed`. */
struct notes {
    struct note *list;
    size_t count, capacity;
    bool failed;
};

/* A remark that is there already is not added again. */
void notes_add(struct notes *notes, enum note_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);
void notes_add_list(struct notes *notes, enum note_kind kind, const char *format, va_list arguments) PRINTF_LIKE(3, 0);
/* The warnings among them start with `subject`, unless that is NULL. */
void notes_add_all(struct notes *notes, const struct notes *other, const char *subject);
/* The last note of the most severe kind; NULL if there are none. */
const struct note *notes_gravest(const struct notes *notes);
/* Its kind; NOTE_REMARK if there are none. */
enum note_kind notes_worst(const struct notes *notes);
void notes_free(struct notes *notes);
