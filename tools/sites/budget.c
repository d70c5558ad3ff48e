// usage: budget SECONDS COMMAND...
// Runs a command until its process tree has used that much CPU time, then interrupts it as Ctrl-C
// would. Other work on the machine thus takes nothing from one tool's share.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shim/common/proc.h"

// Adds the clock ticks used by a process, the children that it has waited for, and those alive.
static void ticks_add(int pid, void *total) {
    char line[512];
    char *field = proc_read(pid, 0, "stat", line, sizeof line) ? strrchr(line, ')') : NULL;
    for (int skipped = 0; field && skipped < 12; skipped++)
        field = strchr(field + 1, ' ');
    for (int i = 0; field && i < 4; i++)
        *(double *)total += strtod(field, &field);
    proc_each_child(pid, ticks_add, total);
}

static double seconds_used(pid_t pid) {
    double ticks = 0;
    ticks_add(pid, &ticks);
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("usage: budget SECONDS COMMAND...\n", stderr);
        return 2;
    }
    const double limit = strtod(argv[1], NULL);
    const pid_t pid = fork();
    if (pid <= 0) {
        signal(SIGINT, SIG_DFL);
        if (pid == 0)
            execvp(argv[2], argv + 2);
        perror(argv[2]);
        return 2;
    }
    while (seconds_used(pid) < limit) {
        if (waitpid(pid, NULL, WNOHANG) == pid) {
            fprintf(stderr, "budget: %s stopped before its time was up\n", argv[2]);
            return 1;
        }
        usleep(20000);
    }
    kill(pid, SIGINT);
    return waitpid(pid, NULL, 0) != pid;
}
