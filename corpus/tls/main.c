// Thread-local data in two threads, and constructors and destructors in their order.

#include <pthread.h>

#include "../runtime/print.h"

extern __thread unsigned tally;
unsigned tally_add(unsigned amount);

unsigned order;

__attribute__((constructor(300))) static void second(void) {
    order = order * 10 + 2;
}

__attribute__((destructor)) static void last(void) {
    print("destructor", tally);
}

static void *work(void *unused) {
    print("thread", tally_add(100));
    return unused;
}

int main(void) {
    print("constructors", order);
    print("main", tally_add(order));
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, NULL) != 0 || pthread_join(thread, NULL) != 0)
        return 1;
    return (int)tally;
}
