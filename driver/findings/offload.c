#include "findings/offload.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ANSWER_FD = 3
};

static _Noreturn void serve(json_t *(*work)(const void *), const void *context, int fd,
                            pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(1);
    setpgid(0, 0); // Ctrl-C is for the driver, which still wants this answer
    dup2(fd, ANSWER_FD);
    fcntl(ANSWER_FD, F_SETFD, FD_CLOEXEC);
    closefrom(ANSWER_FD + 1);
    FILE *stream = fdopen(ANSWER_FD, "w");
    const json_t *answer = work(context);
    _exit(!answer || json_dumpf(answer, stream, JSON_COMPACT) != 0 || fflush(stream) != 0);
}

static size_t read_some(void *buffer, size_t size, void *fd) {
    return TEMP_FAILURE_RETRY(read(*(int *)fd, buffer, size));
}

json_t *offload(json_t *(*work)(const void *context), const void *context) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    const pid_t parent = getpid(), child = fork();
    if (child == 0)
        serve(work, context, ends[1], parent);
    close(ends[1]);
    json_t *answer = json_load_callback(read_some, &ends[0], JSON_DISABLE_EOF_CHECK, NULL);
    close(ends[0]);
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return answer;
}
