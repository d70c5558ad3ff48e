// The forms that a report is written in. Its strings came through text_json, so they are safe on a
// terminal as they are.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include <jansson.h>

// Prints a report for people: its command's body, then notices, what is not established, and the
// verdict.
void print_report(FILE *out, const json_t *report);

// Prints only the body that belongs to the report's command.
void print_body(FILE *out, const json_t *report);

// Prints a verdict's word, in colour on a terminal unless NO_COLOR is set.
void print_verdict(FILE *out, const char *verdict);

// The body of each command's report, in text_COMMAND.c.
#define BODY __attribute__((weak)) void
BODY print_survey(FILE *out, const json_t *report);
BODY print_replay(FILE *out, const json_t *report);
BODY print_minimize(FILE *out, const json_t *report);
BODY print_regress(FILE *out, const json_t *report);
BODY print_determinism(FILE *out, const json_t *report);
BODY print_diff(FILE *out, const json_t *report);
BODY print_reloc(FILE *out, const json_t *report);
BODY print_check(FILE *out, const json_t *report);
BODY print_capture(FILE *out, const json_t *report);
BODY print_doctor(FILE *out, const json_t *report);

// Prints one entry of a `findings` array, with its backtrace and replay command.
BODY print_finding(FILE *out, const json_t *finding);

// Prints a report as JUnit XML.
BODY print_junit(FILE *out, const json_t *report);

// Prints a report as one self-contained HTML page.
BODY print_html(FILE *out, const json_t *report);
