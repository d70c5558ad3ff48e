// Calls, data, thread-local data and a function's address, across a shared library's edge.

#include "../runtime/print.h"

extern unsigned level;
extern __thread unsigned depth;
unsigned level_raise(void);
unsigned (*level_raiser(void))(void);

unsigned level_step(void) {
    return 10;
}

int main(void) {
    print("level", level_raise());
    print("depth", depth);
    const unsigned same = level_raiser() == level_raise;
    print("same address", same);
    return (int)(level + depth + same);
}
