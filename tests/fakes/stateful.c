// A fake linker that builds up every kind of state before it opens its input, and spoils it all
// afterwards. It aborts if a call finds another call's leftovers.
// usage: stateful --also=NOTHING|pipe|thread|log FIRST INPUT -o OUTPUT

#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BLOCK = 1 << 20
};

static int counter = 7;
static char zeros[BLOCK];
static __thread int own;

static void require(bool holds) {
    if (!holds)
        abort();
}

static char *map(int protection, int flags, int fd, size_t size) {
    char *pages = mmap(NULL, size, protection, MAP_PRIVATE | flags, fd, 0);
    require(pages != MAP_FAILED);
    return pages;
}

static void *idle(void *unused) {
    pause();
    return unused;
}

static void make_unsafe(const char *how) {
    int ends[2];
    pthread_t thread;
    if (strcmp(how, "pipe") == 0)
        require(pipe(ends) == 0);
    if (strcmp(how, "thread") == 0)
        pthread_create(&thread, NULL, idle, NULL);
    if (strcmp(how, "log") == 0)
        require(write(memfd_create("log", 0), "x", 1) == 1);
}

int main(int argc, char **argv) {
    make_unsafe(strchr(argv[1], '=') + 1);
    const int first = open(argv[2], O_RDONLY);
    const int output = open(argv[argc - 1], O_RDWR | O_CREAT | O_TRUNC, 0666);
    char *file = map(PROT_READ, 0, first, 1);
    char *filled = map(PROT_READ | PROT_WRITE, MAP_ANONYMOUS, -1, BLOCK);
    char *reserved = map(PROT_NONE, MAP_ANONYMOUS, -1, BLOCK);
    char *small = strdup("heap"), *large = calloc(1, BLOCK);
    memset(filled, 'f', BLOCK / 2);
    fputs("ld: warning: said before any input\n", stderr);

    unsigned char bytes[128] = "";
    const int input = open(argv[3], O_RDONLY);
    const ssize_t size = read(input, bytes, sizeof bytes);
    size_t place = 0; // differs between mutants
    for (ssize_t i = 0; i < size; i++)
        place = (place * 31 + bytes[i]) % BLOCK;

    char byte;
    struct stat status;
    require(read(first, &byte, 1) == 1 && byte == 'F' && *file == 'F');
    require(fstat(output, &status) == 0 && status.st_size == 0 && status.st_nlink == 1);
    require(counter++ == 7 && own++ == 0 && strcmp(small, "heap") == 0);
    require(mprotect(reserved, BLOCK, PROT_READ | PROT_WRITE) == 0);
    for (size_t i = 0; i < BLOCK; i += 1024)
        require(!zeros[i] && !large[i] && !reserved[i] && filled[i] == (i < BLOCK / 2 ? 'f' : 0));

    place -= place % 1024;
    zeros[place] = large[place] = reserved[place] = filled[place] = small[0] = '!';
    require(write(output, "out", 3) == 3);
    free(large);
    free(small);
    if (place % 3 == 0)
        munmap(filled, BLOCK);
    if (size > 0)
        require(mmap(file, 1, PROT_READ, MAP_PRIVATE | MAP_FIXED, input, 0) == file);
    if (size == 64)
        return 0;
    unlink(argv[argc - 1]);
    return 1;
}
