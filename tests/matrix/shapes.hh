// The library half of the C++ program.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

struct Shape {
    virtual ~Shape() = default;
    virtual int area() const = 0;
};

struct UnknownShape : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// The names that this thread has asked for.
extern thread_local std::string shapes_asked;

// Both halves hold a copy of this function and of its variable.
inline int &shapes_made() {
    static int count;
    return count;
}

// Makes a shape from text such as "square 3", or throws UnknownShape.
std::unique_ptr<Shape> shape_parse(const std::string &text);
