extern unsigned order;

__thread unsigned tally = 29;
static __thread unsigned calls __attribute__((aligned(32)));

__attribute__((constructor(200))) static void first(void) {
    order = order * 10 + 1;
}

unsigned tally_add(unsigned amount) {
    return tally += amount + ++calls;
}
