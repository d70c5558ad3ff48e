// The driver's side of a fork server: one linker process, paused just before it touches an input,
// that runs the rest of the link once for each call.
#pragma once

#include <sched.h>
#include <stdbool.h>

#include "link/link.h"
#include "link/stage.h"

typedef struct Server Server;

typedef struct {
    const Link *link;
    const Strings *env;    // more changes to the environment
    const FileId *watched; // the inputs that calls may replace
    size_t watch_count;
    Limits limits;
    bool may_rewind; // the server may reuse one address space rather than fork
    cpu_set_t cpus;  // where the calls may run
} ServerPlan;

// Starts a server and proves it on the unmutated link. NULL if this link cannot be served safely.
Server *server_open(const ServerPlan *plan);

// One call, in which `mutant` replaces `target`, given `seconds` to run. False if there is no
// outcome, because of an interrupt or because the server is lost.
bool server_call(Server *server, FileId target, const MutantFile *mutant, double seconds,
                 Outcome *outcome, bool *consumed);

// Whether the server can take another call.
bool server_is_ready(const Server *server);

// Ends the server and all its processes. NULL is fine.
void server_close(Server *server);
