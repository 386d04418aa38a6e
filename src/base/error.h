// How core code reports failure: it returns false and fills an Error on the caller's stack.
#ifndef PKGRUN_BASE_ERROR_H
#define PKGRUN_BASE_ERROR_H

#include <limits.h>
#include <stdbool.h>

typedef struct {
    int code; // errno, or 0 when the system did not cause the failure
    char message[2048];
    char path[PATH_MAX]; // the file that could not be read or written, or empty
} Error;

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

Error *error_format(Error *error, const char *format, ...) PRINTF_LIKE(2);
Error *error_format_errno(Error *error, const char *format, ...) PRINTF_LIKE(2);
void error_prepend(Error *error, const char *format, ...) PRINTF_LIKE(2);
Error *error_set_path(Error *error, const char *path);
// After a system call on a file: "cannot ACTION PATH: " and errno's text.
Error *error_cannot(Error *error, const char *action, const char *path);

// Each of these is false, for `return fail(error, ...)`. They are macros so that analysers see that too.
#define fail(error, ...) (error_format(error, __VA_ARGS__), false)
// Ends the message with ": " and errno's text.
#define fail_errno(error, ...) (error_format_errno(error, __VA_ARGS__), false)
// For a failure that one file is to blame for.
#define fail_about(error, path, ...) (error_set_path(error_format(error, __VA_ARGS__), path), false)
#define fail_to(error, action, path) (error_cannot(error, action, path), false)
// Puts context and ": " before the message that a callee left.
#define fail_within(error, ...) (error_prepend(error, __VA_ARGS__), false)
#define fail_memory(error) fail(error, "out of memory")

#endif
