#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_write_kind(struct error *err, enum error_kind kind, const char *format, ...)
{
    err->kind = kind;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
}

void error_append(struct error *err, const char *format, ...)
{
    const size_t used = strlen(err->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message + used, sizeof err->message - used, format, arguments);
    va_end(arguments);
}

void error_prefix(struct error *err, const char *format, ...)
{
    const struct error cause = *err;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    const size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used, "%s", cause.message);
}

void error_write_failure(struct error *err, int number)
{
    error_write_kind(err, number == EPIPE ? ERROR_CLOSED_PIPE : ERROR_OTHER, "cannot write it: %s", strerror(number));
}
