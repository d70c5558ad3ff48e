#include "shim/common/basic.h"

Generator generator_start(uint64_t seed) {
    return (Generator){seed ? seed : 0x9E3779B97F4A7C15};
}

uint64_t generator_draw(Generator *generator) {
    uint64_t x = generator->state;
    x ^= x >> 12;
    x ^= x << 25;
    x ^= x >> 27;
    generator->state = x;
    return x * 0x2545F4914F6CDD1D;
}

static uint64_t below(Generator *generator, BasicStep *step, const char *what, uint64_t bound) {
    const uint64_t raw = generator_draw(generator);
    step->draws[step->draw_count++] = (BasicDraw){what, raw, bound};
    return raw % bound;
}

static void set_aligned(Generator *generator, BasicStep *step, unsigned width, uint64_t size) {
    if (size < width) {
        step->operation = BASIC_NOTHING;
        return;
    }
    const uint64_t sign = 1ULL << (8 * width - 1), ones = sign | (sign - 1);
    const uint64_t values[] = {0, 1, sign - 1, sign, ones, size & ones};
    step->width = width;
    step->at = width * below(generator, step, "at", size / width);
    step->value = values[below(generator, step, "value", 6)];
}

BasicStep basic_step(Generator *generator, const uint64_t *sizes, size_t count) {
    static const uint8_t byte_values[] = {0x00, 0x01, 0x7f, 0x80, 0xff};
    BasicStep step = {.operation = BASIC_NOTHING};
    step.input = below(generator, &step, "input", count);
    const uint64_t size = sizes[step.input];
    if (size == 0)
        return step;
    step.operation = (BasicOperation)below(generator, &step, "op", 5);
    switch (step.operation) {
    case BASIC_FLIP_BIT:
        step.width = 1;
        step.at = below(generator, &step, "at", size);
        step.value = 1U << below(generator, &step, "bit", 8);
        break;
    case BASIC_SET_BYTE:
        step.width = 1;
        step.at = below(generator, &step, "at", size);
        step.value = byte_values[below(generator, &step, "value", 5)];
        break;
    case BASIC_SET_WORD:
        set_aligned(generator, &step, 4, size);
        break;
    case BASIC_SET_QUAD:
        set_aligned(generator, &step, 8, size);
        break;
    default:
        step.at = below(generator, &step, "length", size);
    }
    return step;
}

void basic_bytes(const BasicStep *step, uint8_t old, uint8_t bytes[8]) {
    const uint64_t value = step->operation == BASIC_FLIP_BIT ? old ^ step->value : step->value;
    for (unsigned i = 0; i < step->width; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}
