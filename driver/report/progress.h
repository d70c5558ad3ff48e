// One live line on standard error, shown only if that is a terminal.
#pragma once

// Replaces the line.
void progress_show(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Removes the line, if there is one.
void progress_clear(void);
