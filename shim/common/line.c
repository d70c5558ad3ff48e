#include "shim/common/line.h"

Line line_start(char *buffer, size_t room) {
    buffer[0] = '\0';
    return (Line){buffer, 0, room};
}

void line_add(Line *line, const char *text) {
    while (*text && line->size + 1 < line->room)
        line->text[line->size++] = *text++;
    line->text[line->size] = '\0';
}

void line_add_number(Line *line, uint64_t value, unsigned base) {
    char digits[24] = {0};
    char *first = digits + sizeof digits - 1;
    do
        *--first = "0123456789abcdef"[value % base];
    while (value /= base);
    line_add(line, first);
}
