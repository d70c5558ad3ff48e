// Classifying a call from its status, its standard error and the shim's records.

#include "unit.h"

#include <signal.h>

#include "base/memory.h"
#include "link/outcome.h"
#include "shim/common/basic.h"

static const Limits limits = {1, 1 << 20, 1 << 20};

static const char crash_record[] =
    "lvshim: crash format=1 pid=7 signal=11 (SIGSEGV) code=1 address=0x8 overflow=0\n"
    "lvshim: #0 at 0x1b2c4 /opt/my tools/ld\n"
    "lvshim: #1 from 0x2724a /lib/libc.so.6\n"
    "lvshim: end\n"
    "lvshim: crash format=1 pid=6 signal=6 (SIGABRT) code=-6 address=0x0 overflow=0\n"
    "lvshim: #0 at 0x8aeec /lib/libc.so.6\n"
    "lvshim: end\n";

static const struct {
    const char *errors;
    int status, signal;
    PanicKind kind;
} cases[] = {
    {"ld: a.o: file format not recognized\n", 1, 0, PANIC_NONE},
    {"ld.lld: error: undefined symbol: panicked at\n", 1, 0, PANIC_NONE},
    {"ld.lld: error: undefined symbol: thread 'main' panicked at a.rs:1:1:\n", 1, 0, PANIC_NONE},
    {"a.o:(.text+0x1): undefined reference to `x: internal error in y'\n", 1, 0, PANIC_NONE},
    {"mold: error: duplicate symbol: a.o: b.o: internal error\n", 1, 0, PANIC_NONE},
    {"ld: error: cannot open internal error.o: No such file\n", 1, 0, PANIC_NONE},
    {"ld: internal_error.o: bad value\n", 1, 0, PANIC_NONE},
    {"undefined symbol: ==1==ERROR: AddressSanitizer: x\n", 1, 0, PANIC_NONE},
    {"fatal error: cannot read a.o\n", 1, 0, PANIC_NONE},
    {"ld: a.o: memory exhausted\n", 1, 0, PANIC_NONE},
    {"ld.lld: error: bad index\n", 0, SIGSEGV, PANIC_SIGNAL},
    {"collect2: fatal error: ld terminated with signal 11 [Segmentation fault]\n", 1, 0,
     PANIC_SIGNAL},
    {"clang: error: unable to execute command: Bus error\n", 254, 0, PANIC_SIGNAL},
    {"ld: BFD (GNU Binutils) 2.40 assertion fail elf.c:1\n", 0, SIGSEGV, PANIC_SIGNAL},
    {"ld: BFD (GNU Binutils) 2.40 assertion fail elf.c:1\n", 0, 0, PANIC_INTERNAL_ERROR},
    {"ld: BFD (GNU Binutils) 2.40 internal error, aborting at elf.c:1 in f\n", 1, 0,
     PANIC_INTERNAL_ERROR},
    {"/opt/my tools/ld: internal error ../../ld/ldlang.c 6452\n", 1, 0, PANIC_INTERNAL_ERROR},
    {"ld.gold: internal error in f, at a.cc:1\r\n", 1, 0, PANIC_INTERNAL_ERROR},
    {"ld.lld: \033[0;31merror: \033[0ma.o:(function f: .text+0x1): internal linker error: x\n", 1,
     0, PANIC_INTERNAL_ERROR},
    {"mold: a.cc:7: void f(int) [with E = X]: Assertion `x' failed.\n", 0, SIGABRT,
     PANIC_INTERNAL_ERROR},
    {"thread 'main' panicked at 'old form', a.rs:1:1\n", 101, 0, PANIC_RUNTIME},
    {"\nthread '<unnamed>' (77) panicked at a.rs:1:1:\nnew form\n", 0, SIGABRT, PANIC_RUNTIME},
    {"panic: runtime error: index out of range\n\ngoroutine 1 [running]:\nmain.main()\n", 2, 0,
     PANIC_RUNTIME},
    {"memory allocation of 99999999999 bytes failed\n", 0, SIGABRT, PANIC_MEMORY},
    {"==12==ERROR: AddressSanitizer: heap-use-after-free\n", 1, 0, PANIC_SANITIZER},
    {"a.c:3:9: runtime error: signed integer overflow\n", 0, 0, PANIC_SANITIZER},
    {"ld: cannot write out: File too large\n", 1, 0, PANIC_OUTPUT_SIZE},
};

static Outcome classify(const char *errors, size_t size, int status, int signal,
                        const char *records) {
    const ProcessResult result = {
        .status = status, .signal = signal, .err = {xmemdup(errors, size, size + 1), size}};
    Outcome outcome;
    outcome_classify(&result, records, &limits, &outcome);
    free(result.err.data);
    return outcome;
}

static void each_message_has_its_kind(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = classify(cases[i].errors, strlen(cases[i].errors), cases[i].status,
                                   cases[i].signal, NULL);
        if (outcome.kind != cases[i].kind)
            fail_msg("%s is %s", cases[i].errors, outcome_kind_name(outcome.kind));
        assert_int_equal(outcome.class, cases[i].kind ? OUTCOME_PANICKED : OUTCOME_REJECTED);
        outcome_free(&outcome);
    }
}

static void the_first_record_is_the_cause(void **state) {
    (void)state;
    Outcome outcome = classify("", 0, 0, SIGABRT, crash_record);
    assert_int_equal(outcome.signal, SIGSEGV);
    assert_int_equal(outcome.fault, 8);
    assert_int_equal(outcome.frame_count, 2);
    assert_string_equal(outcome.frames[0].module, "/opt/my tools/ld");
    assert_int_equal(outcome.frames[1].address, 0x2724a);
    assert_true(outcome.frames[0].exact && !outcome.frames[1].exact);
    outcome_free(&outcome);
}

// A copy that is cut short and has a few bytes changed.
static char *damage(Generator *generator, const char *text, size_t *size) {
    *size = 1 + generator_draw(generator) % strlen(text);
    char *copy = xstrndup(text, *size);
    for (uint64_t left = generator_draw(generator) % 3; left; left--)
        copy[generator_draw(generator) % *size] = "\0\n :(\033[0x'"[generator_draw(generator) % 10];
    return copy;
}

static void damaged_text_never_hides_a_signal(void **state) {
    (void)state;
    Generator generator = generator_start(3);
    for (size_t round = 0; round < 20000; round++) {
        size_t size, unused;
        AUTO_FREE char *errors = damage(&generator, cases[round % COUNT_OF(cases)].errors, &size);
        AUTO_FREE char *records = damage(&generator, crash_record, &unused);
        Outcome outcome = classify(errors, size, 0, SIGBUS, records);
        assert_int_equal(outcome.class, OUTCOME_PANICKED);
        assert_null(strchr(outcome.message, '\n'));
        outcome_free(&outcome);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_message_has_its_kind),
        cmocka_unit_test(the_first_record_is_the_cause),
        cmocka_unit_test(damaged_text_never_hides_a_signal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
