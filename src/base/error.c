// Formatting the message of an Error, which needs no allocation.
#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append_cause(Error *error, const char *cause) {
    size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used, ": %s", cause);
}

Error *error_set_path(Error *error, const char *path) {
    snprintf(error->path, sizeof error->path, "%s", path ? path : "");
    return error;
}

Error *error_format(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->code = 0;
    return error_set_path(error, NULL);
}

Error *error_format_errno(Error *error, const char *format, ...) {
    error->code = errno;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    append_cause(error, strerror(error->code));
    return error_set_path(error, NULL);
}

Error *error_cannot(Error *error, const char *action, const char *path) {
    return error_set_path(error_format_errno(error, "cannot %s %s", action, path), path);
}

void error_prepend(Error *error, const char *format, ...) {
    const Error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    append_cause(error, cause.message);
}
