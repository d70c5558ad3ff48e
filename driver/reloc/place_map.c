// Giving each line of the map to its input section.
#include "reloc/stages.h"

enum {
    RIVALS_COMPARED = 32
}; // sections of one name and size that are told apart by content

// A section that one of a file's lines may mean.
struct candidate {
    struct section *section; // itself
    unsigned hash;           // of its name
    size_t order;            // among the file's sections
    size_t first_free;       // in the first of a name: how many of that name have a line
};

// Names are ordered by their hashes, which spares most comparisons of long, similar text.
static int candidate_compare(const struct candidate *candidate, unsigned hash, const char *name) {
    return candidate->hash != hash ? number_order(candidate->hash, hash)
                                   : strcmp(candidate->section->view.name, name);
}

static int candidate_order(const void *a, const void *b) {
    const struct candidate *x = a, *y = b;
    int order = candidate_compare(x, y->hash, y->section->view.name);
    return order ? order : number_order(x->order, y->order);
}

// Lists the sections of a file's objects by name.
static struct candidate *candidates_list(const struct map_owners *owners, size_t *count) {
    struct candidate *candidates = NULL;
    for (size_t i = 0; i < owners->count; i++)
        for (uint32_t j = 1; j < owners->objects[i]->section_count; j++) {
            struct section *section = &owners->objects[i]->sections[j];
            if (section->kind == SECTION_IGNORED)
                continue;
            const char *name = section->view.name;
            struct candidate candidate = {section, bytes_hash(name, strlen(name)), *count, 0};
            *ARRAY_PUSH(candidates, *count) = candidate;
        }
    if (candidates)
        qsort(candidates, *count, sizeof *candidates, candidate_order);
    return candidates;
}

// Finds the candidates with a name, and returns their number.
static size_t candidates_named(struct candidate *candidates, size_t count, const char *name,
                               struct candidate **first) {
    size_t ends[2];
    unsigned hash = bytes_hash(name, strlen(name));
    for (int upper = 0; upper < 2; upper++) {
        size_t low = upper ? ends[0] : 0, high = count;
        if (upper && (low + 1 >= count || candidate_compare(&candidates[low + 1], hash, name) != 0))
            high = low + (low < count);
        while (low < high) {
            size_t middle = (low + high) / 2;
            if (candidate_compare(&candidates[middle], hash, name) < upper)
                low = middle + 1;
            else
                high = middle;
        }
        ends[upper] = low;
    }
    *first = candidates + ends[0];
    return ends[1] - ends[0];
}

// Stores the position that a line gives, and its output section. False if the image lacks that
// section, as it does once it has been stripped.
static bool line_position(const struct reloc_check *check, const MapSection *line,
                          const struct section *section, uint64_t *position,
                          struct output **output) {
    *position = line->address;
    *output = NULL;
    if (section_is_allocated(section) && !check->image.relocatable)
        return true;
    if (!line->output || !(*output = image_output_named(&check->image, line->output)))
        return false;
    *position += (*output)->origin;
    return true;
}

// Says how badly a section fits a line; 0 is best.
static uint64_t line_misfit(const struct reloc_check *check, const MapSection *line,
                            const struct section *section) {
    uint64_t position, size = section->view.size, misfit = !section->object->loaded;
    struct output *output;
    if (size != line->size_before)
        misfit += check->arch->section_shrink && size > line->size ? 1u << 10 : 1u << 20;
    if (line->state == MAP_PLACED && line_position(check, line, section, &position, &output))
        misfit += 2 * content_distance(check, section, position, 255);
    return misfit;
}

// Picks the section that a line means, of several with its name.
static struct section *rival_pick(const struct reloc_check *check, const MapSection *line,
                                  struct candidate *rivals, size_t count) {
    while (rivals->first_free < count && rivals[rivals->first_free].section->listed)
        rivals->first_free++;
    struct section *best = NULL;
    uint64_t best_misfit = UINT64_MAX;
    bool tied = false;
    for (size_t i = rivals->first_free, compared = 0; i < count; i++) {
        struct section *section = rivals[i].section;
        if (section->listed ||
            (section->view.size != line->size_before && best && !check->arch->section_shrink))
            continue;
        uint64_t misfit = line_misfit(check, line, section);
        tied = misfit / 2 == best_misfit / 2 || (tied && misfit > best_misfit);
        if (misfit < best_misfit) {
            best = section;
            best_misfit = misfit;
        }
        if (++compared >= RIVALS_COMPARED && best_misfit < 2) {
            tied = true;
            break;
        }
    }
    if (best)
        best->guessed = tied;
    return best;
}

static void line_apply(struct reloc_check *check, const MapSection *line, struct section *section) {
    section->listed = true;
    uint64_t position;
    if (line->state == MAP_DISCARDED ||
        !line_position(check, line, section, &position, &section->output)) {
        section->liveness = DEAD_OMITTED;
        return;
    }
    section->object->loaded |= line->size > 0;
    section->map_address = line->state == MAP_PLACED ? position : 0;
    if (section->kind != SECTION_PLAIN)
        return;
    section->liveness = LIVE;
    if (line->state != MAP_PLACED)
        return;
    section->map_size = line->size;
    section_place(check, section, position, PLACED_BY_MAP);
}

static void file_place(struct reloc_check *check, size_t file, void *context) {
    const struct index *by_file = context;
    size_t count = 0, first = index_find(by_file, file), end = index_find(by_file, file + 1);
    struct candidate *candidates = candidates_list(&check->map_owners[file], &count), *rivals;
    // Lines with an address and contents choose first, as they can tell rivals apart.
    for (int pass = 0; candidates && pass < 3; pass++)
        for (size_t i = first; i < end; i++) {
            const MapSection *line = &check->map->sections[by_file->entries[i].position];
            if (pass != (line->state == MAP_DISCARDED ? 2 : line->size == 0))
                continue;
            size_t named = candidates_named(candidates, count, line->name, &rivals);
            struct section *section = named == 1 ? rivals->section
                                      : named    ? rival_pick(check, line, rivals, named)
                                                 : NULL;
            if (section && !section->listed)
                line_apply(check, line, section);
        }
    free(candidates);
}

// Makes each object the concern of one file of the map, though the map may spell it several ways.
static size_t *files_unify(const struct reloc_check *check) {
    size_t *leaders = xcalloc(check->map->file_count, sizeof *leaders);
    struct index by_object = {0};
    for (size_t i = 0; i < check->map->file_count; i++) {
        leaders[i] = i;
        if (check->map_owners[i].count)
            index_add(&by_object, (uintptr_t)check->map_owners[i].objects[0], i);
    }
    index_sort(&by_object);
    for (size_t i = 1; i < by_object.count; i++)
        if (by_object.entries[i].key == by_object.entries[i - 1].key)
            leaders[by_object.entries[i].position] = leaders[by_object.entries[i - 1].position];
    free(by_object.entries);
    return leaders;
}

void place_by_map(struct reloc_check *check) {
    if (!check->map)
        return;
    size_t *leaders = files_unify(check);
    struct index by_file = {0};
    for (size_t i = 0; i < check->map->section_count; i++) {
        MapSection *line = &check->map->sections[i];
        index_add(&by_file, leaders[line->file], i);
        // Linkers differ on which name a compressed section goes by.
        if (line->output && strstr(line->output, "debug")) {
            line->name = section_name_plain(&check->arena, line->name);
            line->output = section_name_plain(&check->arena, line->output);
        }
    }
    index_sort(&by_file);
    parallel_for(check, check->map->file_count, file_place, &by_file);
    free(by_file.entries);
    free(leaders);
}
