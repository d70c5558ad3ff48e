#include "findings/workspace.h"

#include <stdio.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/scratch.h"
#include "link/run.h"

static bool mutate_copy(const Bundle *bundle, const Mutation *mutation,
                        const Workspace *workspace) {
    AUTO_FREE char *place = bundle_input(bundle, mutation->input);
    AUTO_FREE char *input = xasprintf("%s/inputs/%s", workspace->top, place);
    AUTO_FREE char *mutant = path_join(workspace->top, "mutant");
    return mutation_write(mutation, input, mutant) &&
           (rename(mutant, input) == 0 || error_set("cannot write %s: %m", input));
}

bool workspace_make(const Bundle *bundle, const Mutation *mutation, Workspace *workspace) {
    *workspace = (Workspace){.top = scratch_make()};
    if (!workspace->top)
        return false;
    AUTO_FREE char *inputs = path_join(workspace->top, "inputs");
    AUTO_FREE char *outputs = path_join(workspace->top, "outputs");
    Link link;
    bundle_link_at(bundle, inputs, &link);
    workspace->dir = xstrdup(link.dir);
    free(link_command(&link, outputs, false, &workspace->argv));
    link_free(&link);
    strings_add(&workspace->env, "LC_ALL=C");
    strings_add(&workspace->env, "ASAN_OPTIONS=detect_leaks=0:symbolize=0");
    strings_addf(&workspace->env, "TMPDIR=%s", outputs);
    return dir_make(outputs) && bundle_copy(bundle, inputs, NULL) &&
           (!mutation || mutate_copy(bundle, mutation, workspace));
}

void workspace_remove(Workspace *workspace) {
    if (workspace->top)
        dir_remove(workspace->top);
    free(workspace->top);
    free(workspace->dir);
    strings_free(&workspace->argv);
    strings_free(&workspace->env);
    *workspace = (Workspace){0};
}
