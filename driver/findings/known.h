// The findings that --known excuses.
#pragma once

#include <stdbool.h>

#include <jansson.h>

// Reads what identifies each finding at or below `dir`, as an array. NULL with the error set.
json_t *known_load(const char *dir);

// Sets `known` in each of the findings. One is known if a stored finding has its id, or comes from
// another build of the linker and has its signature. A stored finding excuses one source line only,
// so a second bug in the same function is new.
void known_mark(const json_t *known, json_t *findings);

// Whether two failures are of one kind and, if that is a signal, of one signal.
bool known_ends_alike(const json_t *stored, const json_t *failure);

// Whether a failure is the stored finding: by its id or, in another build, by its signature.
bool known_matches(const json_t *stored, const json_t *failure);
