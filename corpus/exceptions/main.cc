// An exception that crosses objects and runs destructors, with templates and thread-local data.

#include "stack.h"

static Stack<int> stack;

int main() {
    try {
        const Guard guard{"main"};
        stack.push(1);
        stack.push(2);
        stack.pop();
        drain(stack);
    } catch (const std::logic_error &error) {
        std::printf("caught %s\n", error.what());
        return unwound;
    }
    return 1;
}
