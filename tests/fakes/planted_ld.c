// A linker with planted bugs. A sound input may hold "PLANTED:" and then 1024 dots. The first
// damaged dot chooses one of the bugs that $PLANTED names, each in turn for 8 dots. With -DFIXED,
// those named in $REPAIRED give an ordinary error and those in $IGNORED give none; the rest of the
// code then lies at other addresses too.

#include <assert.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DOTS = 1024
};

static int *volatile nowhere;
static volatile int zero, sink;
static volatile size_t length = 64;
static int at; // the damaged dot
static const char *output = "a.out";
static bool relaxing, partnered;

#ifdef FIXED
static bool is_listed(const char *variable, const char *name) {
    return getenv(variable) && strstr(getenv(variable), name);
}
#endif

// NOLINTBEGIN: every fault here is meant

static void read_symbol(void) {
    *nowhere = at;
}

static void through_a_helper(void) {
    read_symbol();
}

// One bug, reached along two paths.
static void bug_null(void) {
    if (at % 2)
        through_a_helper();
    else
        read_symbol();
}

static void bug_divide(void) {
    sink = at / zero;
}

// Two bugs that both fault inside libc.
static void bug_copy(void) {
    sink = *(char *)memcpy(nowhere, output, length);
}

static void bug_move(void) {
    sink = *(char *)memcpy(nowhere, output, length);
}

static void bug_abort(void) {
    abort();
}

static void bug_assert(void) {
    assert(at < 0);
}

// Two bugs in one function.
static void fault_twice(bool first) {
    if (first)
        nowhere[0] = 1;
    nowhere[1] = 2;
}

static void bug_upper(void) {
    fault_twice(true);
}

static void bug_lower(void) {
    fault_twice(false);
}

static void bug_internal(void) {
    fprintf(stderr, "planted: in%d.o: internal error in layout, at layout.c:77\n", at);
    exit(1);
}

static void bug_relax(void) {
    if (relaxing && partnered)
        *nowhere = at;
}

static void descend_odd(int depth);

static void descend_even(int depth) {
    volatile char pad[16 + at % 8 * 48];
    pad[0] = (char)snprintf((char *)pad, 8, "%d", depth);
    if (depth >= 0)
        descend_odd(depth + 1);
}

static void descend_odd(int depth) {
    if (depth >= 0)
        descend_even(depth + 1);
}

static void bug_recurse(void) {
    descend_even(0);
}

static void step_left(void) {
    for (int i = 0; i < 20000; i++)
        sink += i;
}

static void step_right(void) {
    for (int i = 0; i < 20000; i++)
        sink -= i;
}

// Two hangs that spend their time in the same helpers.
static void bug_spin(void) {
    while (!zero) {
        step_left();
        step_right();
    }
}

static void bug_whirl(void) {
    while (!zero) {
        step_right();
        step_left();
    }
}

static void bug_sleep(void) {
    while (!zero)
        pause();
}

static void take_left(void) {
    sink = *(char *)memset(malloc(1 << 16), 1, 1 << 16);
}

static void take_right(void) {
    sink = *(char *)memset(malloc(1 << 16), 2, 1 << 16);
}

static void bug_hoard(void) {
    for (int i = 0; i < 8192; i++) {
        take_left();
        take_right();
        usleep(i % 8 ? 0 : 100);
    }
}

static void bug_bloat(void) {
    sink = ftruncate(open(output, O_WRONLY | O_CREAT, 0666), 1L << 32);
}

static void bug_overrun(void) {
    char *table = malloc(8);
    table[8 + at % 8] = 1;
    free(table);
}

static void bug_child(void) {
    int status;
    if (fork() == 0)
        *nowhere = at;
    wait(&status);
    raise(WTERMSIG(status));
}

// Fails on every third call that gets here, counted in the file $TALLY.
static void bug_flaky(void) {
    const int fd = open(getenv("TALLY"), O_WRONLY | O_CREAT | O_APPEND, 0666);
    if (write(fd, "", 1) == 1 && lseek(fd, 0, SEEK_CUR) % 3 == 1)
        *nowhere = at;
}

static void bug_preloaded(void) {
    if (getenv("LD_PRELOAD") && strstr(getenv("LD_PRELOAD"), "lvshim"))
        *nowhere = at;
}

// NOLINTEND

#define BUG(name)                                                                                  \
    { #name, bug_##name }

static const struct {
    const char *name;
    void (*strike)(void);
} bugs[] = {
    BUG(null),  BUG(divide),   BUG(copy),    BUG(move),    BUG(abort), BUG(assert),    BUG(upper),
    BUG(lower), BUG(internal), BUG(relax),   BUG(recurse), BUG(spin),  BUG(whirl),     BUG(sleep),
    BUG(hoard), BUG(bloat),    BUG(overrun), BUG(child),   BUG(flaky), BUG(preloaded),
};

static _Noreturn void reject(const char *what, const char *why) {
    fprintf(stderr, "planted: error: %s: %s\n", what, why);
    exit(1);
}

static void strike(void) {
    char list[256], *names[32];
    int count = 0;
    snprintf(list, sizeof list, "%s", getenv("PLANTED") ? getenv("PLANTED") : "");
    for (char *name = strtok(list, " "); name && count < 32; name = strtok(NULL, " "))
        names[count++] = name;
    const char *name = count ? names[at / 8 % count] : "none";
#ifdef FIXED
    if (is_listed("IGNORED", name))
        return;
    if (is_listed("REPAIRED", name))
        reject(name, "damaged table");
#endif
    for (size_t i = 0; i < sizeof bugs / sizeof *bugs; i++)
        if (strcmp(bugs[i].name, name) == 0)
            bugs[i].strike();
    reject(name, "damaged table");
}

// Notes the first damaged dot.
static void read_input(const char *path) {
    static char bytes[1 << 16];
    FILE *file = fopen(path, "rb");
    if (!file)
        reject(path, "cannot open");
    const size_t size = fread(bytes, 1, sizeof bytes - 1, file);
    fclose(file);
    bytes[size] = '\0';
    partnered |= memmem(bytes, size, "PARTNER", 7) != NULL;
    const char *marker = memmem(bytes, size, "PLANTED:", 8);
    if (marker && marker + 8 + DOTS > bytes + size)
        reject(path, "truncated");
    if (marker && at == DOTS)
        at = (int)strspn(marker + 8, ".");
}

int main(int argc, char **argv) {
    at = DOTS;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "-o") == 0 && i + 1 < argc)
            output = argv[++i];
        else if ((strcmp(argv[i], "-m") == 0 || strcmp(argv[i], "-plugin") == 0) && i + 1 < argc)
            i++;
        else if (strcmp(argv[i], "--relax") == 0)
            relaxing = true;
        else if (argv[i][0] != '-')
            read_input(argv[i]);
    }
    if (at < DOTS)
        strike();
    FILE *file = fopen(output, "w");
    return !file || fputs("linked\n", file) < 0 || fclose(file) != 0;
}
