#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "mutate/mutation.h"
#include "shim/common/basic.h"

struct Schedule {
    const Links *links;
    Menu menu;
    uint64_t seed;
    uint64_t **sizes;    // of each input of each sample
    Generator generator; // the basic menu's, about to draw for iteration `next`
    uint64_t next;
};

static bool sample_measure(const Link *link, uint64_t *sizes) {
    if (link->inputs.count == 0)
        return error_set("%s%s names no ELF file or archive to mutate; name one with --input",
                         link->name ? "sample " : "the link", link->name ? link->name : "");
    for (size_t i = 0; i < link->inputs.count; i++) {
        AUTO_FREE char *path = path_join(link->dir, link->inputs.items[i]);
        struct stat status;
        if (stat(path, &status) != 0 || access(path, R_OK) != 0)
            return error_set("cannot read the input %s: %s", path, strerror(errno));
        if (!S_ISREG(status.st_mode))
            return error_set("the input %s is not a regular file; name a file", path);
        sizes[i] = (uint64_t)status.st_size;
    }
    return true;
}

Schedule *schedule_open(const Links *links, Menu menu, uint64_t seed) {
    Schedule *schedule = xmalloc(sizeof *schedule);
    *schedule = (Schedule){
        links, menu, seed, xcalloc(links->count, sizeof(uint64_t *)), generator_start(seed), 0};
    for (size_t i = 0; i < links->count; i++) {
        schedule->sizes[i] = xcalloc(links->items[i].inputs.count, sizeof(uint64_t));
        if (!sample_measure(&links->items[i], schedule->sizes[i])) {
            schedule_close(schedule);
            return NULL;
        }
    }
    return schedule;
}

static BasicStep step_reach(Schedule *schedule, uint64_t iteration) {
    if (iteration < schedule->next) {
        schedule->generator = generator_start(schedule->seed);
        schedule->next = 0;
    }
    BasicStep step;
    do {
        const size_t sample = schedule->next % schedule->links->count;
        step = basic_step(&schedule->generator, schedule->sizes[sample],
                          schedule->links->items[sample].inputs.count);
    } while (schedule->next++ < iteration);
    return step;
}

void schedule_get(Schedule *schedule, uint64_t iteration, bool describe, Mutation *mutation) {
    const BasicStep step = step_reach(schedule, iteration);
    *mutation = (Mutation){
        .iteration = iteration, .sample = iteration % schedule->links->count, .input = step.input};
    const Link *link = &schedule->links->items[mutation->sample];
    const char *name = link->inputs.items[step.input];
    Edit *edit = ARRAY_PUSH(mutation->edits, mutation->edit_count);
    if (step.operation == BASIC_TRUNCATE) {
        edit_add_patch(edit, step.at, NULL, 0);
    } else if (step.operation != BASIC_NOTHING) {
        uint8_t old = 0, bytes[8];
        AUTO_FREE char *path = path_join(link->dir, name);
        Mapping mapping = {0};
        if (step.operation == BASIC_FLIP_BIT && file_map(path, &mapping) && step.at < mapping.size)
            old = mapping.data[step.at];
        file_unmap(&mapping);
        basic_bytes(&step, old, bytes);
        edit_add_patch(edit, step.at, bytes, step.width);
    }
    if (!describe)
        return;
    edit->name = xasprintf("%s: %u bytes at 0x%" PRIx64, name, step.width, step.at);
    edit->invariant = xstrdup("damaged bytes");
    mutation->draws = json_array();
    for (const BasicDraw *draw = step.draws; draw < step.draws + step.draw_count; draw++)
        json_array_append_new(mutation->draws, json_pack("{ss so sI sI}", "what", draw->what, "raw",
                                                         text_jsonf("0x%016" PRIx64, draw->raw),
                                                         "below", (json_int_t)draw->below, "value",
                                                         (json_int_t)(draw->raw % draw->below)));
}

void schedule_close(Schedule *schedule) {
    if (!schedule)
        return;
    for (size_t i = 0; i < schedule->links->count; i++)
        free(schedule->sizes[i]);
    free(schedule->sizes);
    free(schedule);
}
