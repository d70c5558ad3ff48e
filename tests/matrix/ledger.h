// The library half of the C program.
#pragma once

#include <stddef.h>

extern __thread long ledger_balance; // one for each thread
extern int ledger_rates[4];          // a position-dependent client copies it
extern int ledger_absent __attribute__((weak));

// Adds to this thread's balance, and returns how many times this thread has done so.
int ledger_post(long amount);
// Orders two ints, for qsort.
int ledger_compare(const void *left, const void *right);
// Returns ledger_compare's address as the library sees it.
int (*ledger_comparer(void))(const void *, const void *);
// Writes a line about an entry of the given kind.
void ledger_describe(int kind, char *text, size_t size);
// Returns twice its argument. It is an IFUNC, except on RISC-V.
int ledger_double(int amount);
