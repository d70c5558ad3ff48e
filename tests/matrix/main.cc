// The C++ program of the accuracy matrix. It exits 42 if it was linked well.
#include "shapes.hh"

#include <iostream>
#include <thread>

int main() {
    int total = 0;
    std::thread([&] { total += shape_parse("square 4")->area(); }).join();
    for (const char *text : {"triangle 2", "blob 1"}) {
        try {
            total += shape_parse(text)->area();
        } catch (const UnknownShape &error) {
            std::cout << error.what() << '\n';
            total += 9;
        }
    }
    return total + shapes_made() + static_cast<int>(shapes_asked.size());
}
