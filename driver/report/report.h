// A report is a JSON object. Checks build it; only this folder prints it.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include <jansson.h>

enum {
    REPORT_FORMAT = 1
};

// The values are the exit statuses.
typedef enum {
    VERDICT_PASS = 0,
    VERDICT_FAIL = 1,
    VERDICT_ERROR = 2, // only in the parts of a `check`
    VERDICT_INCOMPLETE = 3,
} Verdict;

// A report with `format`, `command`, an empty `not_established` and the verdict `incomplete`.
json_t *report_new(const char *command);

// Sets the verdict.
void report_set_verdict(json_t *report, Verdict verdict);

// Reads the verdict.
Verdict report_verdict(const json_t *report);

// The worse of two verdicts, in the order fail, error, incomplete, pass.
Verdict report_worst(Verdict left, Verdict right);

// Adds a sentence to `not_established`, unless it is there.
void report_not_established(json_t *report, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Adds a sentence to `notices`, unless it is there: how the run was made, or why it is incomplete.
void report_notice(json_t *report, const char *format, ...) __attribute__((format(printf, 2, 3)));

// The string under `key`, or "".
const char *report_string(const json_t *object, const char *key);

// The integer under `key`, or 0.
long long report_integer(const json_t *object, const char *key);
