// The link that a subject's is compared with.
#pragma once

#include <stdbool.h>

#include "link/link.h"

// `link` as `linker`, a LINKER, would do it; with NULL, as GNU ld for the inputs' target would.
// `output` is the subject's output, if any, for a link whose inputs do not name a target.
bool reference_link(const Link *link, const char *linker, const char *output, Link *reference);

// Whether two paths hold the same linker binary.
bool reference_same_binary(const char *left, const char *right);
