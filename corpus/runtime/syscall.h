// A Linux system call with three arguments, on each target that the corpus covers.
#pragma once

#if defined(__x86_64__)
#define CALL_WRITE 1
#define CALL_EXIT 60
#define TRAP "syscall"
#define REGISTERS "rax", "rdi", "rsi", "rdx", "rax"
#define CLOBBERS "rcx", "r11", "memory"
#elif defined(__i386__)
#define CALL_WRITE 4
#define CALL_EXIT 1
#define TRAP "int $0x80"
#define REGISTERS "eax", "ebx", "ecx", "edx", "eax"
#elif defined(__aarch64__)
#define CALL_WRITE 64
#define CALL_EXIT 93
#define TRAP "svc 0"
#define REGISTERS "x8", "x0", "x1", "x2", "x0"
#elif defined(__arm__)
#define CALL_WRITE 4
#define CALL_EXIT 1
#define TRAP "svc 0"
#define REGISTERS "r7", "r0", "r1", "r2", "r0"
#elif defined(__riscv)
#define CALL_WRITE 64
#define CALL_EXIT 93
#define TRAP "ecall"
#define REGISTERS "a7", "a0", "a1", "a2", "a0"
#elif defined(__xtensa__)
#define CALL_WRITE 13
#define CALL_EXIT 118
#define TRAP "syscall"
#define REGISTERS "a2", "a6", "a3", "a4", "a2"
#endif

#ifndef CLOBBERS
#define CLOBBERS "memory"
#endif

#define CALL_THROUGH(r_number, r_first, r_second, r_third, r_result)                               \
    register long in_number __asm__(r_number) = number;                                            \
    register long in_first __asm__(r_first) = first;                                               \
    register long in_second __asm__(r_second) = second;                                            \
    register long in_third __asm__(r_third) = third;                                               \
    register long result __asm__(r_result);                                                        \
    __asm__ volatile(TRAP                                                                          \
                     : "=r"(result)                                                                \
                     : "r"(in_number), "r"(in_first), "r"(in_second), "r"(in_third)                \
                     : CLOBBERS)
#define EXPAND(macro, ...) macro(__VA_ARGS__)

static inline long system_call(long number, long first, long second, long third) {
    EXPAND(CALL_THROUGH, REGISTERS);
    return result;
}

// The kernel enters _start with the stack aligned otherwise than a call leaves it.
#if defined(__x86_64__) || defined(__i386__)
#define ENTRY __attribute__((force_align_arg_pointer))
#else
#define ENTRY
#endif
