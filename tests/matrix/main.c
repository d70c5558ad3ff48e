// The C program of the accuracy matrix. It exits 42 if it was linked well.
#include "ledger.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static __thread int own = 2;
static int started;
static size_t (*volatile measure)(const char *) = strlen;

__attribute__((constructor)) static void start(void) {
    started = 1;
}

static void *work(void *result) {
    ledger_post(own++);
    *(long *)result = ledger_balance;
    return NULL;
}

int main(void) {
    long other = 0;
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, &other) || pthread_join(thread, NULL))
        return 1;
    qsort(ledger_rates, 4, sizeof *ledger_rates, ledger_compare);
    char text[32];
    for (int kind = 5; kind >= 0; kind--) {
        ledger_describe(kind, text, sizeof text);
        fprintf(stdout, "%s\n", text);
    }
    errno = 0;
    if (ledger_comparer() != ledger_compare || &ledger_absent || strtol("1", NULL, 99) || !errno)
        return 2;
    long sum = other + ledger_balance + ledger_rates[3] + own + started + (long)measure(text);
    return (int)sum + ledger_double(6);
}
