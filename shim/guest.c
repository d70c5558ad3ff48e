#include "shim/guest.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void *guest_real(void **slot, const char *name) {
    void *function = __atomic_load_n(slot, __ATOMIC_RELAXED);
    if (!function) {
        const int saved = errno;
        function = dlsym(RTLD_NEXT, name);
        __atomic_store_n(slot, function, __ATOMIC_RELAXED);
        errno = saved;
    }
    return function;
}

void *guest_allocate(size_t size) {
    void *pages = (void *)syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

int guest_open(const char *path, int flags, unsigned mode) {
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

long guest_read(int fd, void *buffer, size_t size) {
    long got;
    do
        got = syscall(SYS_read, fd, buffer, size);
    while (got < 0 && errno == EINTR);
    return got;
}

void guest_close(int fd) {
    syscall(SYS_close, fd);
}

bool guest_write(int fd, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        const long wrote = syscall(SYS_write, fd, (const char *)data + done, size - done);
        if (wrote < 0 && errno != EINTR)
            return false;
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return true;
}

char *guest_slurp(const char *path, size_t *size) {
    const int fd = guest_open(path, O_RDONLY | O_CLOEXEC, 0);
    if (fd < 0)
        return NULL;
    size_t room = 4096;
    char *text = guest_allocate(room);
    long got = 0;
    for (*size = 0; text && (got = guest_read(fd, text + *size, room - 1 - *size)) > 0;) {
        *size += got;
        if (*size == room - 1) {
            text = mremap(text, room, 2 * room, MREMAP_MAYMOVE);
            text = text == MAP_FAILED ? NULL : text;
            room *= 2;
        }
    }
    guest_close(fd);
    return got < 0 ? NULL : text;
}
