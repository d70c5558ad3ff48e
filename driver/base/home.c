#include "base/home.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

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

static void shim_missing(void) {
    error_record("liblvshim.so is neither beside lvdrive nor in ../lib; run `make`");
}

char *home_shim(void) {
    char *shim = find((const char *const[]){"liblvshim.so", "../lib/liblvshim.so", NULL});
    if (!shim)
        shim_missing();
    return shim;
}

static char *shim_spelling; // NULL if the shim is missing

// The loader splits LD_PRELOAD at spaces and colons and expands `$`, so such a path goes through a
// descriptor.
static void spell_shim(void) {
    shim_spelling = home_shim();
    if (shim_spelling && strpbrk(shim_spelling, " :$")) {
        const int fd = open(shim_spelling, O_RDONLY | O_CLOEXEC);
        free(shim_spelling);
        shim_spelling = xasprintf("/proc/%d/fd/%d", getpid(), fd);
    }
}

const char *home_shim_preload(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, spell_shim);
    if (!shim_spelling)
        shim_missing();
    return shim_spelling;
}

char *home_corpus(void) {
    char *corpus =
        find((const char *const[]){"../share/lvdrive/samples", "samples", "../samples", NULL});
    if (!corpus)
        error_record("the bundled corpus is not built; run `make corpus`");
    return corpus;
}
