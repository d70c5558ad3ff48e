// The text files of a finding's folder. Results are the caller's to free.
#pragma once

#include <jansson.h>

#include "findings/bundle.h"
#include "findings/findings.h"

// repro.sh: the link alone, in a temporary copy of the inputs.
char *writeup_script(const Bundle *bundle, const Occurrence *occurrence);

// edits.txt, which the shim applies for LV_REPLAY. `name` is the input's last component.
char *writeup_edits(const Mutation *mutation, const char *name);

// backtrace.txt, from a finding.json.
char *writeup_backtrace(const json_t *record);

// report.md, a bug report ready to paste, from a finding.json.
char *writeup_report(const json_t *record);

// The address space that stands in for a limit on resident memory where only an rlimit can be set.
uint64_t writeup_address_space(Limits limits);
