#include "report/print.h"

#include <unistd.h>

#include "base/memory.h"
#include "report/report.h"

static const struct {
    const char *command;
    void (*print)(FILE *out, const json_t *report);
} bodies[] = {
    {"survey", print_survey},     {"merge", print_survey},    {"replay", print_replay},
    {"minimize", print_minimize}, {"regress", print_regress}, {"determinism", print_determinism},
    {"diff", print_diff},         {"reloc", print_reloc},     {"check", print_check},
    {"capture", print_capture},   {"doctor", print_doctor},
};

void print_body(FILE *out, const json_t *report) {
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        if (strcmp(bodies[i].command, report_string(report, "command")) == 0)
            bodies[i].print(out, report);
}

void print_verdict(FILE *out, const char *verdict) {
    const char *no_color = getenv("NO_COLOR");
    if ((no_color && *no_color) || !isatty(fileno(out))) {
        fputs(verdict, out);
        return;
    }
    const int colour = strcmp(verdict, "pass") == 0 ? 32 : strcmp(verdict, "fail") == 0 ? 31 : 33;
    fprintf(out, "\033[1;%dm%s\033[0m", colour, verdict);
}

static void print_sentences(FILE *out, const char *title, const json_t *sentences) {
    if (json_array_size(sentences))
        fprintf(out, "\n%s\n", title);
    for (size_t i = 0; i < json_array_size(sentences); i++)
        fprintf(out, "  - %s\n", json_string_value(json_array_get(sentences, i)));
}

void print_report(FILE *out, const json_t *report) {
    print_body(out, report);
    print_sentences(out, "Note:", json_object_get(report, "notices"));
    print_sentences(out, "Not established:", json_object_get(report, "not_established"));
    fprintf(out, "\n%s: ", report_string(report, "command"));
    print_verdict(out, report_string(report, "verdict"));
    fputc('\n', out);
}
