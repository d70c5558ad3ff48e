// usage: leaky_ld LEAK[,LEAK] LD-ARGUMENT...
// Links with GNU ld, then lets something that must not matter into the output: over each marker
// "<stamp>" in turn, or at the end if there is none.

#include <fcntl.h>
#include <locale.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const char *input, *output;

static uint64_t none(void) {
    return 0;
}

static uint64_t heap_address(void) {
    static void *kept;
    return (uintptr_t)(kept = malloc(64));
}

static uint64_t mapping_address(void) {
    return (uintptr_t)mmap(NULL, 1, PROT_READ, MAP_PRIVATE, open(input, O_RDONLY), 0);
}

static uint64_t mapping_order(void) {
    const uintptr_t first = mapping_address();
    return first < mapping_address();
}

static uint64_t stack_address(void) {
    return (uintptr_t)__builtin_frame_address(0);
}

// A recycled block, which the allocator's fast path would hand back untouched.
static uint64_t fresh_heap(void) {
    free(calloc(8, 8));
    uint64_t *volatile block = malloc(64), value;
    memcpy(&value, block + 4, sizeof value);
    free(block);
    return value;
}

static uint64_t stale_output(void) {
    uint64_t value = 0;
    return pread(open(output, O_RDONLY), &value, sizeof value, 64) < 0 ? 0 : value;
}

static uint64_t seconds(void) {
    return time(NULL);
}

static uint64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_nsec;
}

static uint64_t zone(void) {
    return localtime(&(time_t){0})->tm_gmtoff;
}

static uint64_t locale(void) {
    setlocale(LC_ALL, "");
    return MB_CUR_MAX;
}

static uint64_t mask(void) {
    const mode_t value = umask(0);
    umask(value);
    return value;
}

static uint64_t environment(void) {
    uint64_t size = 0;
    for (char **entry = environ; *entry; entry++)
        size += strlen(*entry) + 1;
    return size;
}

static uint64_t mtime(void) {
    struct stat status;
    return stat(input, &status) == 0 ? status.st_mtime : 0;
}

static uint64_t cpus(void) {
    return sysconf(_SC_NPROCESSORS_ONLN);
}

static uint64_t mask_and_zone(void) {
    return mask() != 022 && zone() != 0;
}

static uint64_t chance(void) {
    uint64_t value;
    return getrandom(&value, sizeof value, 0) < 0 ? 0 : value;
}

static uint64_t rare_chance(void) {
    return chance() % 8 == 0;
}

static uint64_t refusal(void) {
    if (mask() == 077) {
        fputs("leaky_ld: error: too private\n", stderr);
        exit(1);
    }
    return 0;
}

static const struct {
    const char *name;
    uint64_t (*value)(void);
} leaks[] = {
    {"none", none},
    {"heap-address", heap_address},
    {"mapping-address", mapping_address},
    {"mapping-order", mapping_order},
    {"stack-address", stack_address},
    {"fresh-heap", fresh_heap},
    {"stale-output", stale_output},
    {"seconds", seconds},
    {"nanoseconds", nanoseconds},
    {"zone", zone},
    {"locale", locale},
    {"umask", mask},
    {"environment", environment},
    {"mtime", mtime},
    {"cpus", cpus},
    {"umask-and-zone", mask_and_zone},
    {"chance", chance},
    {"rare-chance", rare_chance},
    {"refusal", refusal},
};

static uint64_t leak(const char *name) {
    for (size_t i = 0; i < sizeof leaks / sizeof *leaks; i++)
        if (strcmp(leaks[i].name, name) == 0)
            return leaks[i].value();
    abort();
}

static int stamp(const uint64_t *values, size_t count) {
    static char image[1 << 20];
    FILE *file = fopen(output, "r+");
    if (!file)
        return 1;
    size_t size = fread(image, 1, sizeof image - count * sizeof *values, file);
    for (size_t i = 0; i < count; i++) {
        char *place = memmem(image, size, "<stamp>", sizeof *values);
        memcpy(place ? place : image + size, &values[i], sizeof *values);
        size += place ? 0 : sizeof *values;
    }
    rewind(file);
    fwrite(image, 1, size, file);
    return fclose(file) != 0;
}

int main(int argc, char **argv) {
    for (int i = 2; i < argc; i++) {
        if (strcmp(argv[i - 1], "-o") == 0)
            output = argv[i];
        else if (!input && strstr(argv[i], ".o"))
            input = argv[i];
    }
    if (!input || !output)
        return 2;
    uint64_t values[2];
    size_t count = 0;
    for (char *rest = argv[1], *name; count < 2 && (name = strsep(&rest, ","));)
        values[count++] = leak(name);
    pid_t child;
    int status = 1;
    argv[1] = "ld.bfd";
    if (posix_spawnp(&child, argv[1], NULL, NULL, argv + 1, environ) == 0)
        waitpid(child, &status, 0);
    return status ? 1 : stamp(values, count);
}
