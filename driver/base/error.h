// Why the last call failed. A function that can fail returns false or NULL after error_set; the
// command prints the text as one line and exits with status 2. Each thread has its own text.
#pragma once

#include <stdbool.h>

// Records the cause and the remedy, as one line. Arguments may include error_text().
void error_record(const char *format, ...) __attribute__((format(printf, 1, 2)));

// error_record as an expression that is false, for `return error_set(...)`.
#define error_set(...) (error_record(__VA_ARGS__), false)

// The text last recorded in this thread.
const char *error_text(void);
