// The findings that --known excuses.
#pragma once

#include <jansson.h>

// Reads what identifies each finding at or below `dir`, as an array. NULL with the error set.
json_t *known_load(const char *dir);

// Sets `known` in each of the findings. One is known if a stored finding has its id, or comes from
// another build of the linker and has its signature. A stored finding excuses one source line only,
// so a second bug in the same function is new.
void known_mark(const json_t *known, json_t *findings);
