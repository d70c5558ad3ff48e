#pragma once

typedef struct {
    const char *name;
    unsigned (*apply)(unsigned value);
} Step;

extern const Step steps[3];
extern unsigned primes[8];
extern unsigned *third_prime;
extern unsigned counts[1024];
