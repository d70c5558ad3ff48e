#include "base/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>

static atomic_llong first_at; // the monotonic second of the first signal, plus one

// `timeout` signals a command twice in a row, so a repeat counts only after a pause.
static void note(int number) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long long first = 0;
    if (!atomic_compare_exchange_strong(&first_at, &first, now.tv_sec + 1) && now.tv_sec > first) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void interrupt_listen(void) {
    const struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool interrupt_pending(void) {
    return atomic_load(&first_at) != 0;
}
