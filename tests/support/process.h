/* Runs a program to its end. Helpers here abort when the system fails them. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/text.h"

/* A NULL-terminated list of words. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct outcome {
    int status; /* the exit status, or 128 plus the signal */
    struct text out, err;
    int64_t wall_ns;
    int64_t peak_bytes;
};

/* `input` is its standard input, or NULL for none. */
struct outcome process_run(const char *const *words, const char *input);
void outcome_free(struct outcome *outcome);

/* For a child: undoes what the shell or the runner above the tests ignores. */
void process_reset_signals(void);

/* Replaces the calling process, searching PATH. */
_Noreturn void process_exec(const char *const *words);
int process_status(int wait_status);
_Noreturn void harness_abort(const char *what);
