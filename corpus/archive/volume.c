#include "shapes.h"

unsigned volume(void) {
    return side() * area();
}
