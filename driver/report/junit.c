// A suite for each kind of evidence. Each finding is a case; a suite with no failing one has a case
// for its verdict. What was not established is skipped, never passed.

#include "base/memory.h"
#include "report/markup.h"
#include "report/print.h"
#include "report/report.h"

typedef struct {
    long tests, failures, errors, skipped;
} Counts;

typedef struct {
    FILE *out;
    const char *name;
    Counts counts;
} Suite;

// Adds a case. `verdict` is a report's word; `print` gives the details of one that did not pass.
static void add_case(Suite *suite, const char *name, const char *verdict, const char *message,
                     void (*print)(FILE *, const json_t *), const json_t *details) {
    const bool failed = strcmp(verdict, "fail") == 0, broken = strcmp(verdict, "error") == 0;
    const bool passed = strcmp(verdict, "pass") == 0;
    suite->counts.tests++;
    suite->counts.failures += failed;
    suite->counts.errors += broken;
    suite->counts.skipped += !passed && !failed && !broken;
    fprintf(suite->out, "    <testcase classname=\"lvdrive.%s\" name=\"", suite->name);
    markup_text(suite->out, name);
    if (passed) {
        fputs("\"/>\n", suite->out);
        return;
    }
    const char *element = failed ? "failure" : broken ? "error" : "skipped";
    fprintf(suite->out, "\">\n      <%s message=\"", element);
    markup_text(suite->out, message);
    fputs("\">", suite->out);
    if (json_is_object(details))
        markup_printed(suite->out, print, details);
    fprintf(suite->out, "</%s>\n    </testcase>\n", element);
}

static void add_cases(Suite *suite, const json_t *part) {
    const json_t *report = json_object_get(part, "report"), *item;
    size_t i;
    json_array_foreach (json_object_get(report, "findings"), i, item) {
        AUTO_FREE char *name = xasprintf("%s %s %s", report_string(item, "id"),
                                         report_string(item, "kind"), report_string(item, "site"));
        const bool known = json_is_true(json_object_get(item, "known"));
        add_case(suite, name, known ? "known" : "fail", report_string(item, "message"),
                 print_finding, item);
    }
    if (suite->counts.failures)
        return;
    const char *verdict = report_string(part, "verdict"), *summary = report_string(part, "summary");
    AUTO_FREE char *message = xasprintf("%s%s%s", verdict, *summary ? ": " : "", summary);
    add_case(suite, suite->name, verdict, message, print_report, report);
}

static void print_counts(FILE *out, const Counts *counts) {
    fprintf(out, " tests=\"%ld\" failures=\"%ld\" errors=\"%ld\" skipped=\"%ld\"", counts->tests,
            counts->failures, counts->errors, counts->skipped);
}

static void print_suite(FILE *out, const json_t *part, Counts *total) {
    AUTO_FREE char *cases = NULL;
    size_t size;
    Suite suite = {.out = open_memstream(&cases, &size), .name = report_string(part, "name")};
    add_cases(&suite, part);
    fclose(suite.out);
    const json_t *report = json_object_get(part, "report");
    fprintf(out, "  <testsuite name=\"lvdrive.%s\"", suite.name);
    print_counts(out, &suite.counts);
    fprintf(out, " time=\"%.3f\">\n%s    <system-out>",
            json_number_value(json_object_get(report, "seconds")), cases);
    if (json_is_object(report))
        markup_printed(out, print_report, report);
    fputs("</system-out>\n  </testsuite>\n", out);
    total->tests += suite.counts.tests;
    total->failures += suite.counts.failures;
    total->errors += suite.counts.errors;
    total->skipped += suite.counts.skipped;
}

void print_junit(FILE *out, const json_t *report) {
    json_auto_t *parts = markup_parts(report);
    AUTO_FREE char *suites = NULL;
    size_t size;
    Counts total = {0};
    FILE *stream = open_memstream(&suites, &size);
    for (size_t i = 0; i < json_array_size(parts); i++)
        print_suite(stream, json_array_get(parts, i), &total);
    fclose(stream);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"lvdrive\"", out);
    print_counts(out, &total);
    fprintf(out, ">\n%s</testsuites>\n", suites);
}
