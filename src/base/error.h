/* Errors belong to the caller. The place that fails says what is wrong, callers add where, a front end shows it. */
#pragma once

#include "base/memory.h"
#include <stdbool.h>

#define PRINTF_LIKE(format_index, first_index) __attribute__((format(printf, format_index, first_index)))

struct error {
    char message[2048]; /* one line */
};

void error_write(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_append(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Always false, so that `return error_set(...)` reads well. A macro lets static analysis see that. */
#define error_set(err, ...) (error_write(err, __VA_ARGS__), false)
#define error_no_memory(err) (memory_note_failure(), error_set(err, "out of memory"))
#define error_cancelled(err) error_set(err, "cancelled")

/* False if any allocation has failed: for just before a result is handed over. */
#define check_memory(err) (!memory_has_run_out() || error_no_memory(err))
