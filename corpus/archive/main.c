// Archive members that are needed directly, indirectly and not at all, and weak symbols.

#include "../runtime/print.h"
#include "shapes.h"

// Overrides the weak definition in the archive.
unsigned margin(void) {
    return 6;
}

static unsigned (*volatile optional)(void) = volume;

int main(void) {
    const unsigned absent = optional ? optional() : 0;
    print("side", side());
    print("area", area());
    print("volume", absent);
    return (int)(area() + absent);
}
