// What each part of a link command is: an operand, an option, or an option's value. It reads the
// commands of linkers and of compiler drivers alike, and looks inside -Wl, and -Xlinker.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    ARGUMENT_OPERAND,
    ARGUMENT_OPTION,
    ARGUMENT_VALUE,
    ARGUMENT_OUTPUT,      // the value of -o
    ARGUMENT_MAP,         // the value of -Map
    ARGUMENT_SIDE_OUTPUT, // the value of another option that writes a file
} ArgumentRole;

// A stretch of one word. For `-Map=x` it is only the `x`.
typedef struct {
    ArgumentRole role;
    size_t word, start, length;
    bool forwarded; // a compiler driver hands it on to the linker
} Argument;

typedef void ArgumentSink(const Argument *argument, void *context);

// Gives every argument after argv[0] to `sink`, in order.
void arguments_scan(char *const *argv, size_t count, ArgumentSink *sink, void *context);

// Whether a program of this name is a compiler driver that starts a separate linker.
bool arguments_name_driver(const char *program);

// Whether `path`, relative to the folder `dir`, is an ELF file or an archive.
bool arguments_name_input(int dir, const char *path);
