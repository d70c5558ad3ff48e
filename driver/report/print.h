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
void print_survey(FILE *out, const json_t *report);
void print_replay(FILE *out, const json_t *report);
void print_minimize(FILE *out, const json_t *report);
void print_regress(FILE *out, const json_t *report);
void print_determinism(FILE *out, const json_t *report);
void print_diff(FILE *out, const json_t *report);
void print_reloc(FILE *out, const json_t *report);
void print_check(FILE *out, const json_t *report);
void print_capture(FILE *out, const json_t *report);
void print_doctor(FILE *out, const json_t *report);

// Prints a survey's body without its findings.
void print_survey_counts(FILE *out, const json_t *report);

// Prints one entry of a `findings` array, with its backtrace and replay command.
void print_finding(FILE *out, const json_t *finding);

// Prints a report as JUnit XML.
void print_junit(FILE *out, const json_t *report);

// Prints a report as one self-contained HTML page.
void print_html(FILE *out, const json_t *report);
