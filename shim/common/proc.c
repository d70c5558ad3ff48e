#include "shim/common/proc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shim/common/line.h"

static int open_entry(pid_t pid, pid_t thread, const char *name) {
    char path[96];
    Line line = line_start(path, sizeof path);
    line_add(&line, "/proc/");
    line_add_number(&line, pid, 10);
    if (thread) {
        line_add(&line, "/task/");
        line_add_number(&line, thread, 10);
    }
    line_add(&line, "/");
    line_add(&line, name);
    return (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
}

bool proc_read(pid_t pid, pid_t thread, const char *name, char *buffer, size_t room) {
    const int fd = open_entry(pid, thread, name);
    if (fd < 0)
        return false;
    const long got = syscall(SYS_read, fd, buffer, room - 1);
    syscall(SYS_close, fd);
    buffer[got > 0 ? got : 0] = '\0';
    return got >= 0;
}

// Reads the digits at *text, and moves past them.
static int take_number(const char **text) {
    int number = 0;
    for (; **text >= '0' && **text <= '9'; ++*text)
        number = 10 * number + (**text - '0');
    return number;
}

void proc_each_entry(pid_t pid, const char *name, ProcVisit *visit, void *context) {
    const int fd = open_entry(pid, 0, name);
    if (fd < 0)
        return;
    _Alignas(struct dirent64) char entries[2048];
    for (ssize_t got; (got = getdents64(fd, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < got;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            const char *digits = entry->d_name;
            if (*digits != '.')
                visit(take_number(&digits), context);
            at += entry->d_reclen;
        }
    }
    syscall(SYS_close, fd);
}

typedef struct {
    pid_t pid;
    ProcVisit *visit;
    void *context;
} ChildWalk;

// A number cut short by the buffer has no space after it, and is left for a later walk.
static void visit_thread_children(int thread, void *context) {
    const ChildWalk *walk = context;
    char list[2048];
    if (!proc_read(walk->pid, thread, "children", list, sizeof list))
        return;
    for (const char *at = list; *at; at++) {
        const int child = take_number(&at);
        if (*at != ' ')
            break;
        walk->visit(child, walk->context);
    }
}

void proc_each_child(pid_t pid, ProcVisit *visit, void *context) {
    proc_each_entry(pid, "task", visit_thread_children, &(ChildWalk){pid, visit, context});
}

// Only a process's own unreaped children are signalled, so no id can have passed to a stranger.
static void end_child(int child, void *context) {
    (void)context;
    kill(child, SIGKILL);
    waitpid(child, NULL, __WALL);
}

void proc_end_descendants(void) {
    while (waitpid(-1, NULL, WNOHANG | __WALL) >= 0 || errno == EINTR)
        proc_each_child(getpid(), end_child, NULL);
}
