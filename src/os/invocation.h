/* A command line and environment for another program, which is run without a shell. Start from {0}. If memory runs out,
 * `failed` is set and the program is not run. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"

struct string_list {
    char **items; /* ends in NULL, unless there are none */
    size_t count, capacity;
};

struct invocation {
    struct string_list words;
    struct string_list variables; /* NAME=VALUE, on top of our own */
    bool failed;
};

#define STATUS_OF_SIGNAL(number) (128 + (number))

struct invocation_ending {
    int status;       /* as a shell gives it: 128 plus the signal that ended it */
    int interruption; /* the signal that asked us to stop meanwhile, or 0 */
};

struct invocation_watch {
    const struct progress *progress; /* cancelling it kills the program; may be NULL */
    size_t kept_bytes;               /* output beyond about that much is read and dropped */
    /* It gets its own process group, so that its children are killed with it, and its messages count as output. */
    bool is_apart;
    void (*meanwhile)(void *context); /* called many times a second; may be NULL */
    void *context;
};

void invocation_add(struct invocation *command, const char *format, ...) PRINTF_LIKE(2, 3);
/* `words` ends in NULL, and may be NULL. */
void invocation_add_all(struct invocation *command, char *const *words);
void invocation_set(struct invocation *command, const char *name, const char *value);
/* Appends it as a shell would take it. */
void invocation_spell(const struct invocation *command, struct text *out);

/* Runs it on our terminal, and passes signals on. False only if it could not start. Call it with no other thread. */
bool invocation_run(const struct invocation *command, struct invocation_ending *ending, struct error *err);
/* Appends its standard output, and drops its messages. False unless it exits with 0. `progress` may be NULL. */
bool invocation_capture(const struct invocation *command, const struct progress *progress, struct text *output,
                        struct error *err);
/* Appends its output until it ends, and gives the status from waitpid. False only if it could not start. */
bool invocation_follow(const struct invocation *command, const struct invocation_watch *watch, struct text *output,
                       int *wait_status, struct error *err);
void invocation_free(struct invocation *command);
