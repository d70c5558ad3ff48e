// Rerunning a stored finding, to say how reliably it reproduces.
#pragma once

#include <stdbool.h>

#include <jansson.h>

// Reruns the finding in `dir` under the shim and through its repro.sh, and sets `reruns`,
// `reproduced`, `flaky` and `reproduces` in `finding`, and its `frames` if it had none. False if it
// could not run.
bool confirm_finding(const char *dir, json_t *finding);

// The first line that the linker of the finding in `dir` prints for --version, or NULL.
json_t *confirm_version(const char *dir);
