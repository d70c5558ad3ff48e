// Output for the samples, with or without a C library.
#pragma once

// Prints "label value" and a newline.
void print(const char *label, unsigned value);
