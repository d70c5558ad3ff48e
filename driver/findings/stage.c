#include "findings/stage.h"

#include <stdio.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/scratch.h"
#include "link/run.h"

static bool mutate_copy(const Bundle *bundle, const Mutation *mutation, const Stage *stage) {
    AUTO_FREE char *place = bundle_input(bundle, mutation->input);
    AUTO_FREE char *input = xasprintf("%s/inputs/%s", stage->top, place);
    AUTO_FREE char *mutant = path_join(stage->top, "mutant");
    return mutation_write(mutation, input, mutant) &&
           (rename(mutant, input) == 0 || error_set("cannot write %s: %m", input));
}

bool stage_make(const Bundle *bundle, const Mutation *mutation, Stage *stage) {
    *stage = (Stage){.top = scratch_make()};
    if (!stage->top)
        return false;
    AUTO_FREE char *inputs = path_join(stage->top, "inputs");
    AUTO_FREE char *outputs = path_join(stage->top, "outputs");
    Link link;
    bundle_link_at(bundle, inputs, &link);
    stage->dir = xstrdup(link.dir);
    free(link_command(&link, outputs, false, &stage->argv));
    link_free(&link);
    strings_add(&stage->env, "LC_ALL=C");
    strings_addf(&stage->env, "TMPDIR=%s", outputs);
    return dir_make(outputs) && bundle_copy(bundle, inputs, NULL) &&
           (!mutation || mutate_copy(bundle, mutation, stage));
}

void stage_remove(Stage *stage) {
    if (stage->top)
        dir_remove(stage->top);
    free(stage->top);
    free(stage->dir);
    strings_free(&stage->argv);
    strings_free(&stage->env);
    *stage = (Stage){0};
}
