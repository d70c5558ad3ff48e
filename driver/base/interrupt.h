// Ctrl-C and SIGTERM ask the command to stop and report what it has; a second one ends it at once.
#pragma once

#include <stdbool.h>

// Starts listening.
void interrupt_listen(void);

// Whether a stop was asked for. A running process_run then fails with "interrupted".
bool interrupt_pending(void);
