#include "behaviour/reference.h"

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "behaviour/target.h"

static const Target *find_target(const Link *link, const char *output) {
    const Target *target = NULL;
    for (size_t i = 0; !target && i < link->inputs.count; i++) {
        AUTO_FREE char *path = path_join(link->dir, link->inputs.items[i]);
        target = target_of_file(path);
    }
    if (!target && output)
        target = target_of_file(output);
    return target;
}

static bool names_emulation(const Link *link) {
    for (size_t i = link->head; i < link->argv.count; i++)
        if (text_starts(link->argv.items[i], "-m"))
            return true;
    return false;
}

static bool name_gnu_ld(const Link *link, const char *output, Strings *words) {
    const Target *target = find_target(link, output), *host = target_host();
    const bool cross = target && host && strcmp(target->linker, host->linker) != 0;
    const char *name = cross ? target->linker : "ld.bfd";
    AUTO_FREE char *path = path_find_program(name);
    if (!path)
        return error_set("%s is not in PATH; install that target's binutils, or give --reference",
                         name);
    strings_add(words, name);
    if (target && target->emulation && !link->driver && !names_emulation(link)) {
        strings_add(words, "-m");
        strings_add(words, target->emulation);
    }
    return true;
}

// tcc is a compiler driver that can run no linker but its own, so gcc stands in for it.
static bool is_tcc_command(const Link *link) {
    return !link->name && text_ends(link->argv.items[0], "tcc");
}

static bool replace_tcc(const Link *link, Strings *words, Link *reference) {
    const bool driver = !words->count || strstr(lbasename(words->items[0]), "cc") ||
                        strstr(lbasename(words->items[0]), "clang");
    Strings argv = {0};
    if (driver && words->count)
        strings_extend(&argv, words, 0);
    else
        link_split_words("gcc -no-pie -fuse-ld=bfd", &argv);
    strings_extend(&argv, &link->argv, link->head);
    link_init(reference, link->dir, &argv);
    strings_free(&argv);
    if (driver)
        return true;
    Link through_gcc = *reference;
    *reference = (Link){0};
    const bool made = link_with_linker(&through_gcc, words, reference);
    link_free(&through_gcc);
    return made;
}

bool reference_link(const Link *link, const char *linker, const char *output, Link *reference) {
    *reference = (Link){0};
    Strings words = {0};
    bool made;
    if (linker)
        link_split_words(linker, &words);
    if (linker && !words.count)
        made = error_set("--reference takes a linker, not an empty word");
    else if (is_tcc_command(link))
        made = replace_tcc(link, &words, reference);
    else
        made = (linker || name_gnu_ld(link, output, &words)) &&
               link_with_linker(link, &words, reference);
    strings_free(&words);
    return made;
}

bool reference_same_binary(const char *left, const char *right) {
    Mapping first = {0}, second = {0};
    const bool same = left && right && file_map(left, &first) && file_map(right, &second) &&
                      first.size && first.size == second.size &&
                      memcmp(first.data, second.data, first.size) == 0;
    file_unmap(&first);
    file_unmap(&second);
    return same;
}
