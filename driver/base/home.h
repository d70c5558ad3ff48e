// Where lvdrive's own files are, found from the place of the running program: beside it in a build
// folder, or under the same prefix once installed. Results are the caller's to free.
#pragma once

// The absolute path of liblvshim.so, or NULL with the error set.
char *home_shim(void);

// The shim as LD_PRELOAD must spell it while this process lives, or NULL with the error set. This
// one is not to be freed.
const char *home_shim_preload(void);

// The absolute path of the bundled corpus, or NULL with the error set.
char *home_corpus(void);
