// A growing list of strings that it owns. A zeroed list is empty.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char **items; // NULL while empty; otherwise items[count] is NULL, as execv wants
    size_t count;
} Strings;

// Adds a copy of `text`.
void strings_add(Strings *list, const char *text);

// Adds `text`, which came from malloc and now belongs to the list.
void strings_take(Strings *list, char *text);

// Adds a formatted string.
void strings_addf(Strings *list, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Adds copies of the strings of `more`, from index `first` on.
void strings_extend(Strings *list, const Strings *more, size_t first);

// Whether the list holds a string equal to `text`.
bool strings_contain(const Strings *list, const char *text);

// Sorts the list bytewise.
void strings_sort(Strings *list);

// Frees the strings and leaves the list empty.
void strings_free(Strings *list);
