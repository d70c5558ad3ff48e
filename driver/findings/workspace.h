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
} Workspace;

// Makes the copy. `mutation` may be NULL. Remove the workspace either way.
bool workspace_make(const Bundle *bundle, const Mutation *mutation, Workspace *workspace);

// Removes the copy and frees the workspace.
void workspace_remove(Workspace *workspace);
