// Virtual tables, COMDAT groups, streams, exceptions and TLS with constructors.
#include "shapes.hh"

#include <sstream>

thread_local std::string shapes_asked;

namespace {
template <int Halves> struct Polygon : Shape {
    int side;
    explicit Polygon(int length) : side(length) {}
    int area() const override {
        return side * side * Halves / 2;
    }
};
} // namespace

std::unique_ptr<Shape> shape_parse(const std::string &text) {
    static thread_local int calls;
    std::istringstream words(text);
    std::string name;
    int side = 0;
    words >> name >> side;
    shapes_asked += name;
    shapes_made()++;
    calls++;
    if (name == "square")
        return std::make_unique<Polygon<2>>(side);
    if (name == "triangle")
        return std::make_unique<Polygon<1>>(side);
    throw UnknownShape(name + " at call " + std::to_string(calls));
}
