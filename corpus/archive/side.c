#include "shapes.h"

__attribute__((weak)) unsigned side_length = 6;

unsigned side(void) {
    return side_length;
}
