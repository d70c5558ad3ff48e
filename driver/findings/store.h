// Putting a finding's folder in place: whole or not at all, and never over another.
#pragma once

#include <jansson.h>

#include "findings/bundle.h"
#include "findings/findings.h"

// Stores an occurrence under `out`/findings and returns its folder, for the caller to free, or
// NULL. The folder is named by the id, unless another occurrence has that name. One that holds this
// very occurrence is left as it is. Adds `fingerprint` to the record. `earlier` is as for
// folder_fill.
char *store_finding(const char *out, const Occurrence *occurrence, const Bundle *bundle,
                    json_t *record, const char *earlier);

// Stores an occurrence as the folder `dir`, in place of any finding there.
bool store_replacing(const char *dir, const Occurrence *occurrence, const Bundle *bundle,
                     const json_t *record);

// Copies the finding in `dir` under `out`/findings by the rules of store_finding, and returns its
// absolute folder there, for the caller to free, or NULL.
char *store_adopt(const char *out, const char *dir);

// Removes what killed runs left half-written in `out`.
void store_sweep(const char *out);
