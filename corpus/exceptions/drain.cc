#include "stack.h"

void drain(Stack<int> &stack) {
    const Guard guard{"drain"};
    stack.push(3);
    for (;;)
        std::printf("popped %d\n", stack.pop());
}
