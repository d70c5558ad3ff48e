#pragma once

#include <cstdio>
#include <stdexcept>
#include <vector>

// Both objects instantiate this, so the linker must keep one copy of each function.
template <typename T> class Stack {
    std::vector<T> items;

  public:
    __attribute__((noinline)) void push(T item) {
        items.push_back(item);
    }
    __attribute__((noinline)) T pop() {
        if (items.empty())
            throw std::out_of_range("empty stack");
        const T item = items.back();
        items.pop_back();
        return item;
    }
};

inline thread_local int unwound = 40;

struct Guard {
    const char *name;
    ~Guard() {
        std::printf("leaving %s, %d\n", name, ++unwound);
    }
};

// Pops until the stack throws.
void drain(Stack<int> &stack);
