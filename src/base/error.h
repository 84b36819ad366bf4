/* Errors belong to the caller. The place that fails says what is wrong, callers add where, a front end shows it. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_index, first_index) __attribute__((format(printf, format_index, first_index)))

struct error {
    char message[2048]; /* one line */
};

void error_write(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Always false, so that `return error_set(...)` reads well. A macro lets static analysis see that. */
#define error_set(err, ...) (error_write(err, __VA_ARGS__), false)
#define error_no_memory(err) error_set(err, "out of memory")
#define error_cancelled(err) error_set(err, "cancelled")
