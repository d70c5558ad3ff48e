#include "steps.h"

unsigned primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
unsigned *third_prime = &primes[2];
unsigned counts[1024];

static unsigned add_prime(unsigned value) {
    return value + *third_prime;
}

static unsigned quadruple(unsigned value) {
    return value << 2;
}

static unsigned add_count(unsigned value) {
    return value + counts[1000];
}

const Step steps[3] = {{"add", add_prime}, {"quadruple", quadruple}, {"count", add_count}};
