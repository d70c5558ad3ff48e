// Walking /proc. Raw system calls and no allocation, so it is safe in a signal handler, between
// fork and exec, and under the shim's own hooks.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

typedef void ProcVisit(int number, void *context);

// Reads the start of /proc/PID/NAME, or of /proc/PID/task/THREAD/NAME if `thread` is not 0, and
// ends it with a NUL. False if the process has gone.
bool proc_read(pid_t pid, pid_t thread, const char *name, char *buffer, size_t room);

// Visits each numbered entry of /proc/PID/NAME: threads for "task", descriptors for "fd".
void proc_each_entry(pid_t pid, const char *name, ProcVisit *visit, void *context);

// Visits each child of `pid`.
void proc_each_child(pid_t pid, ProcVisit *visit, void *context);

// Kills and reaps every descendant of this process, which must be a child subreaper.
void proc_end_descendants(void);
