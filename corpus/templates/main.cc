// One object of about 12 kB with templates, virtual calls, exception tables and thread-local data,
// which links with no library. With no runtime behind it, the run neither throws nor uses TLS.

#include "../runtime/syscall.h"

volatile bool has_runtime;
thread_local int failures = 1;
thread_local int last_failure;

struct Overflow {
    int value;
};

struct Source {
    virtual int next() = 0;
};

template <typename T, int Step> struct Counter : Source {
    T value = 0;
    int next() override {
        if (has_runtime && value > 100)
            throw Overflow{failures++};
        return value += Step;
    }
};

template <int Count> __attribute__((noinline)) int sum(Source &source) {
    int total = 0;
    try {
        for (int i = 0; i < Count; i++)
            total += source.next();
    } catch (const Overflow &overflow) {
        last_failure = overflow.value;
    }
    return total;
}

extern "C" {
ENTRY void _start() {
    Counter<short, 2> even;
    Counter<int, 3> triple;
    Counter<long, 7> weekly;
    const int total = sum<2>(even) + sum<3>(triple) + sum<1>(weekly) + 11;
    system_call(CALL_WRITE, 1, (long)"templates\n", 10);
    system_call(CALL_EXIT, total, 0, 0);
}

void unreached() {
    __builtin_trap();
}
}

// The names that the compiler expects of a C++ runtime.
__asm__(".irp name, __cxa_allocate_exception, __cxa_throw, __cxa_begin_catch, __cxa_end_catch,"
        "__cxa_pure_virtual, __gxx_personality_v0, _Unwind_Resume,"
        "_ZTVN10__cxxabiv117__class_type_infoE, _ZTVN10__cxxabiv120__si_class_type_infoE\n"
        ".globl \\name\n.set \\name, unreached\n.endr");
