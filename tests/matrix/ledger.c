// TLS in each dynamic model, an IFUNC, a jump table, and merged strings and constants.
#include "ledger.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

__thread long ledger_balance = 5;
static __thread int postings;
static __thread char history[64];
static __thread int last __attribute__((tls_model("initial-exec")));
int ledger_rates[4] = {9, 3, 7, 1};

int ledger_post(long amount) {
    ledger_balance += amount + last;
    last = (unsigned char)history[(postings + 1) % 64];
    history[postings % 64] = (char)amount;
    return ++postings;
}

int ledger_compare(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

int (*ledger_comparer(void))(const void *, const void *) {
    return ledger_compare;
}

void ledger_describe(int kind, char *text, size_t size) {
    static const char *const names[] = {"credit", "debit", "direct debit", "interest"};
    switch (kind) {
    case 0:
        snprintf(text, size, "%s", names[postings & 3]);
        break;
    case 1:
        snprintf(text, size, "%.2f", pow(1.05, postings));
        break;
    case 2:
        snprintf(text, size, "%ls", L"wide debit");
        break;
    case 3:
        snprintf(text, size, "%d", &ledger_absent ? ledger_absent : ledger_rates[2]);
        break;
    case 4:
        memset(text, 0, size);
        break;
    default:
        snprintf(text, size, "%g", sin(kind * 0.25));
    }
}

#ifdef __riscv // glibc 2.36 runs no IFUNC resolvers in a static RISC-V program
int ledger_double(int amount) {
    return 2 * amount;
}
#else
static int double_by_adding(int amount) {
    return amount + amount;
}

__attribute__((used)) static int (*double_choose(void))(int) {
    return double_by_adding;
}

int ledger_double(int amount) __attribute__((ifunc("double_choose")));
#endif
