#include "shapes.h"

__attribute__((weak)) unsigned margin(void) {
    return 100;
}

unsigned area(void) {
    return side() * side() + margin();
}
