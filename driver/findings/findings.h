// The findings of one run: panics grouped by cause, each stored in a folder that stands alone.
// Not thread-safe.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <jansson.h>

#include "link/link.h"
#include "link/outcome.h"
#include "mutate/mutation.h"

// One panicked call.
typedef struct {
    const Link *link;
    size_t sample; // the link's index in its corpus
    const Outcome *outcome;
    const Mutation *mutation; // described; NULL for a panic on unmutated input
    uint64_t seed;
    Menu menu;
    Limits limits; // those in force
    bool by_copy;  // the shim cannot reach this linker
} Occurrence;

typedef struct Findings Findings;

// Starts an empty set that stores under `out`/findings. `known` is --known's folder, or NULL.
Findings *findings_open(const char *out, const char *known);

// Takes in the findings of an earlier findings_report, for a run that resumes.
bool findings_restore(Findings *findings, const json_t *report);

// Counts an occurrence and returns its finding's id, which lives as long as the set. The first of
// a cause has its folder stored, whole or not at all, before this returns; NULL if that fails.
// Occurrences arrive in the order of their iterations.
const char *findings_add(Findings *findings, const Occurrence *occurrence);

// Reruns each finding not yet confirmed, to say how reliably it reproduces, and adds source lines
// to every backtrace. Call it after an interrupt too: it then leaves out only the reruns.
bool findings_confirm(Findings *findings);

// How many distinct findings there are.
size_t findings_count(const Findings *findings);

// The report's `findings` array, in order of first occurrence. Each has `known`.
json_t *findings_report(const Findings *findings);

// Frees the set. NULL is fine.
void findings_close(Findings *findings);
