#include "print.h"

// From the C library, or from start.c.
long write(int fd, const void *data, unsigned long size);

// Subtracts rather than divides, as some targets would need libgcc for a division.
void print(const char *label, unsigned value) {
    static const unsigned powers[] = {100000, 10000, 1000, 100, 10, 1};
    char line[80];
    unsigned size = 0;
    while (*label && size < 64)
        line[size++] = *label++;
    line[size++] = ' ';
    const unsigned first = size;
    for (unsigned i = 0; i < 6; i++) {
        char digit = '0';
        for (volatile unsigned power = powers[i]; value >= power; value -= power)
            digit++;
        if (digit != '0' || size > first || i == 5)
            line[size++] = digit;
    }
    line[size++] = '\n';
    write(1, line, size);
}
