#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static __thread char last[4096];

void error_record(const char *format, ...) {
    char text[sizeof last];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(last, text, strlen(text) + 1);
}

const char *error_text(void) {
    return last;
}
