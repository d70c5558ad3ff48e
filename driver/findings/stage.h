// A private copy of a link's files with the mutant in place, for running the linker with no shim.
#pragma once

#include <stdbool.h>

#include "findings/bundle.h"
#include "mutate/mutation.h"

typedef struct {
    char *top;    // the scratch folder that holds it all
    char *dir;    // where the command runs
    Strings argv; // the command, with its outputs below `top`
    Strings env;  // as for a Process
} Stage;

// Makes the copy. `mutation` may be NULL. Remove the stage either way.
bool stage_make(const Bundle *bundle, const Mutation *mutation, Stage *stage);

// Removes the copy and frees the stage.
void stage_remove(Stage *stage);
