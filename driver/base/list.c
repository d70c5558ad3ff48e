#include "base/list.h"

#include <stdarg.h>

#include "base/memory.h"

void strings_take(Strings *list, char *text) {
    if (!list->items)
        list->items = memory_grow(NULL, 0, sizeof *list->items);
    list->items = memory_grow(list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = text;
}

void strings_add(Strings *list, const char *text) {
    strings_take(list, xstrdup(text));
}

void strings_addf(Strings *list, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    strings_take(list, xvasprintf(format, arguments));
    va_end(arguments);
}

void strings_extend(Strings *list, const Strings *more, size_t first) {
    for (size_t i = first; i < more->count; i++)
        strings_add(list, more->items[i]);
}

bool strings_contain(const Strings *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

static int compare(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void strings_sort(Strings *list) {
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare);
}

void strings_free(Strings *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (Strings){0};
}
