// A fake linker that reads each input in one chosen way, and checks that every call agrees on its
// size. It writes what it read to the output, and appends it in hex to the file $READER_LOG.
// usage: reader --way=NAME INPUT... -o OUTPUT

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

int __open_2(const char *path, int flags);
int __openat_2(int dirfd, const char *path, int flags);
int __xstat(int version, const char *path, struct stat *status);
int __fxstat(int version, int fd, struct stat *status);
__asm__(".symver __xstat, __xstat@GLIBC_2.2.5");
__asm__(".symver __fxstat, __fxstat@GLIBC_2.2.5");

static const char *way;
static char bytes[1 << 16];

static bool is(const char *name) {
    return strcmp(way, name) == 0;
}

static int open_input(const char *path) {
    char other[4096];
    if (is("raw"))
        return (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY);
    if (is("open64"))
        return open64(path, O_RDONLY);
    if (is("openat"))
        return openat(open(".", O_PATH), path, O_RDONLY);
    if (is("open_2"))
        return __open_2(path, O_RDONLY);
    if (is("openat_2"))
        return __openat_2(AT_FDCWD, path, O_RDONLY);
    if (is("realpath"))
        return realpath(path, other) ? open(other, O_RDONLY) : -1;
    if (is("twice"))
        close(open(path, O_RDONLY));
    const int fd = open(path, O_RDONLY);
    return is("dup") ? dup(fd) : fd;
}

static ssize_t read_stream(FILE *stream) {
    if (!stream)
        return -1;
    size_t size = 0;
    if (is("getc"))
        for (int c; (c = getc(stream)) != EOF;)
            bytes[size++] = (char)c;
    else
        size = fread(bytes, 1, sizeof bytes, stream);
    fclose(stream);
    return (ssize_t)size;
}

static ssize_t read_descriptor(int fd) {
    const off_t size = lseek(fd, 0, SEEK_END);
    lseek(fd, 0, SEEK_SET);
    if (is("pread"))
        return pread(fd, bytes, sizeof bytes, 0);
    if (is("readv"))
        return readv(fd, &(struct iovec){bytes, sizeof bytes}, 1);
    if (is("fdopen"))
        return read_stream(fdopen(dup(fd), "r"));
    if (is("sendfile")) {
        const int copy = memfd_create("copy", 0);
        sendfile(copy, fd, NULL, sizeof bytes);
        return pread(copy, bytes, sizeof bytes, 0);
    }
    if (!is("mmap") || size <= 0)
        return read(fd, bytes, sizeof bytes);
    memcpy(bytes, mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0), size);
    return size;
}

// Every way of asking must give one file of the size that was read.
static void require_agreement(const char *path, int fd, ssize_t size) {
    struct stat answers[7];
    struct statx extended;
    if (stat(path, &answers[0]) || fstatat(AT_FDCWD, path, &answers[1], 0) ||
        fstat(fd, &answers[2]) || fstatat(fd, "", &answers[3], AT_EMPTY_PATH) ||
        stat64(path, (struct stat64 *)&answers[4]) || __xstat(1, path, &answers[5]) ||
        __fxstat(1, fd, &answers[6]) || statx(fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS, &extended))
        abort();
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++)
        if (answers[i].st_size != size || answers[i].st_ino != extended.stx_ino ||
            answers[i].st_mtime != extended.stx_mtime.tv_sec || extended.stx_size != (size_t)size)
            abort();
}

static ssize_t read_input(const char *path) {
    if (is("fopen") || is("getc"))
        return read_stream(fopen(path, "r"));
    if (is("fopen64"))
        return read_stream(fopen64(path, "r"));
    if (is("freopen"))
        return read_stream(freopen(path, "r", stdin));
    if (is("ignore"))
        return 0;
    const int fd = open_input(path);
    if (is("open-only"))
        return 0;
    const ssize_t size = read_descriptor(fd);
    require_agreement(path, fd, size);
    return size;
}

int main(int argc, char **argv) {
    way = strchr(argv[1], '=') + 1;
    FILE *output = fopen(argv[argc - 1], "w");
    char *line;
    size_t line_size;
    FILE *hex = open_memstream(&line, &line_size);
    for (int i = 2; i < argc - 2; i++) {
        const ssize_t size = read_input(argv[i]);
        if (size < 0)
            abort();
        fwrite(bytes, 1, size, output);
        for (ssize_t at = 0; at < size; at++)
            fprintf(hex, "%02x", (unsigned char)bytes[at]);
        fputc(i < argc - 3 ? ' ' : '\n', hex);
    }
    fclose(hex);
    const char *log = getenv("READER_LOG");
    if (log && write(open(log, O_WRONLY | O_CREAT | O_APPEND, 0666), line, line_size) < 0)
        abort();
    return fclose(output) != 0;
}
