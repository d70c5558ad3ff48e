#include "base/home.h"

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"

// The first of the NULL-ended `places`, relative to the program's folder, that exists.
static char *find(const char *const *places) {
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    AUTO_FREE char *dir = path_parent(program ? program : ".");
    for (; *places; places++) {
        AUTO_FREE char *candidate = path_join(dir, *places);
        char *found = realpath(candidate, NULL);
        if (found)
            return found;
    }
    return NULL;
}

char *home_shim(void) {
    char *shim = find((const char *const[]){"liblvshim.so", "../lib/liblvshim.so", NULL});
    if (!shim)
        error_record("liblvshim.so is neither beside lvdrive nor in ../lib; run `make`");
    return shim;
}

char *home_corpus(void) {
    char *corpus =
        find((const char *const[]){"../share/lvdrive/samples", "samples", "../samples", NULL});
    if (!corpus)
        error_record("the bundled corpus is not built; run `make corpus`");
    return corpus;
}
