#include "base/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"

static const char *usual_base = "/tmp";
static char *root;
static int lifeline = -1; // the janitor starts work when every copy of this is closed
static pid_t janitor;

static _Noreturn void clean_up_after(int fd) {
    setsid();
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    dup2(fd, STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    char byte;
    while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
        continue;
    // A linker that is being killed may still add a file.
    for (int attempt = 0; attempt < 100 && access(root, F_OK) == 0; attempt++) {
        usleep(attempt ? 20000 : 0);
        dir_remove(root);
    }
    _exit(0);
}

void scratch_prefer_memory(void) {
    struct statvfs room;
    if (statvfs("/dev/shm", &room) == 0 && room.f_bavail * room.f_frsize >= 4ULL << 30 &&
        access("/dev/shm", W_OK) == 0)
        usual_base = "/dev/shm";
}

static bool make_root(void) {
    const char *base = getenv("TMPDIR");
    AUTO_FREE char *parent = path_absolute(base && *base ? base : usual_base);
    AUTO_FREE char *pattern = path_join(parent, "lvdrive-XXXXXX");
    int ends[2];
    if (!mkdtemp(pattern) || pipe2(ends, O_CLOEXEC) != 0)
        return error_set("cannot make a folder in %s: %m; set TMPDIR to a writable one", parent);
    root = realpath(pattern, NULL);
    janitor = fork();
    if (janitor == 0)
        clean_up_after(ends[0]);
    close(ends[0]);
    lifeline = ends[1];
    return true;
}

char *scratch_make(void) {
    static atomic_uint made;
    if (!root && !make_root())
        return NULL;
    char *dir = xasprintf("%s/%06u", root, atomic_fetch_add(&made, 1));
    if (dir_make(dir))
        return dir;
    free(dir);
    return NULL;
}

void scratch_finish(void) {
    if (!root)
        return;
    dir_remove(root);
    close(lifeline);
    if (janitor > 0)
        waitpid(janitor, NULL, 0);
    free(root);
    root = NULL;
}
