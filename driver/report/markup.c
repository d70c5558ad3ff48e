#include "report/markup.h"

#include "base/memory.h"

void markup_text(FILE *out, const char *text) {
    for (; *text; text++) {
        if (*text == '<' || *text == '>')
            fputs(*text == '<' ? "&lt;" : "&gt;", out);
        else if (*text == '&' || *text == '"')
            fputs(*text == '&' ? "&amp;" : "&quot;", out);
        else
            fputc(*text, out);
    }
}

void markup_printed(FILE *out, void (*print)(FILE *, const json_t *), const json_t *json) {
    AUTO_FREE char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    print(stream, json);
    fclose(stream);
    markup_text(out, text + strspn(text, "\n"));
}

json_t *markup_parts(const json_t *report) {
    if (json_object_get(report, "parts"))
        return json_incref(json_object_get(report, "parts"));
    return json_pack("[{s:O, s:O, s:O, s:O}]", "name", json_object_get(report, "command"),
                     "verdict", json_object_get(report, "verdict"), "not_established",
                     json_object_get(report, "not_established"), "report", report);
}
