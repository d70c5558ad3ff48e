// All that a sample without a C library needs.

#include "syscall.h"

int main(void);

long write(int fd, const void *data, unsigned long size) {
    return system_call(CALL_WRITE, fd, (long)data, (long)size);
}

ENTRY void _start(void) {
#ifdef __riscv
    // A linker may turn any nearby address into an offset from gp.
    __asm__ volatile(".weak __global_pointer$\n.option push\n.option norelax\n"
                     "lla gp, __global_pointer$\n.option pop");
#endif
    system_call(CALL_EXIT, main(), 0, 0);
}
