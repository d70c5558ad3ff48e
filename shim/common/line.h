// Builds text in a fixed buffer, dropping what does not fit. Async-signal-safe, unlike snprintf.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *text; // always NUL-terminated
    size_t size, room;
} Line;

// An empty line in `buffer`.
Line line_start(char *buffer, size_t room);

// Adds a string.
void line_add(Line *line, const char *text);

// Adds a number in base 10 or 16, with no prefix.
void line_add_number(Line *line, uint64_t value, unsigned base);
