// Initialized data, zeroed data, strings, and pointers to data and to functions.

#include "../runtime/print.h"
#include "steps.h"

int main(void) {
    unsigned dirt = 0;
    for (unsigned i = 0; i < 1024; i++)
        dirt |= counts[i];
    print("bss", dirt);
    counts[1000] = primes[0] + dirt;

    unsigned value = 5;
    for (unsigned i = 0; i < 3; i++) {
        value = steps[i].apply(value);
        print(steps[i].name, value);
    }
    return (int)value;
}
