// What the JUnit and HTML forms share. A report's strings are already valid UTF-8 with no control
// characters, so only the markup's own characters remain to be escaped.
#pragma once

#include <stdio.h>

#include <jansson.h>

// Prints text so that it stays text, in an element or in a quoted attribute.
void markup_text(FILE *out, const char *text);

// Prints, as markup_text, whatever `print` writes for `json`.
void markup_printed(FILE *out, void (*print)(FILE *, const json_t *), const json_t *json);

// The report's parts, each with `name`, `verdict` and perhaps `summary` and `report`: a scorecard's
// own, or else the report as its only part. The caller releases the array.
json_t *markup_parts(const json_t *report);
