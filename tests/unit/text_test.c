#include "unit.h"

#include "base/memory.h"
#include "base/text.h"
#include "shim/common/basic.h"

static void controls_and_invalid_bytes_are_escaped(void **state) {
    (void)state;
    static const char bytes[] = "é\033[0m\xff\xc2\x9b\xe2\x80\xae\0\xed\xa0\x80z";
    AUTO_FREE char *text = text_printable(bytes, sizeof bytes - 1);
    assert_string_equal(text, "é\\x1b[0m\\xff\\xc2\\x9b\\xe2\\x80\\xae\\x00\\xed\\xa0\\x80z");
}

static void any_bytes_make_a_json_string(void **state) {
    (void)state;
    Generator generator = generator_start(4);
    for (int round = 0; round < 50000; round++) {
        const uint64_t bytes[2] = {generator_draw(&generator) | 0x0080808080808000, 0};
        json_auto_t *json = text_json((const char *)bytes);
        assert_true(json_is_string(json));
    }
}

static void sizes_are_read_as_users_type_them(void **state) {
    (void)state;
    static const char *const good[] = {"1610612736", "1536M",  "1.5g",
                                       "1.5 GiB",    "1536mb", "1572864K"};
    static const char *const bad[] = {"", "M", "-1M", "0", "12Q", "1GG", "inf", "1e30"};
    uint64_t bytes;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(text_parse_size(good[i], &bytes));
        assert_int_equal(bytes, 1536 << 20);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(text_parse_size(bad[i], &bytes));
}

static void every_conversion_of_printf_can_be_formatted(void **state) {
    (void)state;
    AUTO_FREE char *text = xasprintf("%zu %s %.*s", (size_t)7, "inputs", 2, (char[]){'o', 'k'});
    assert_string_equal(text, "7 inputs ok");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(controls_and_invalid_bytes_are_escaped),
        cmocka_unit_test(any_bytes_make_a_json_string),
        cmocka_unit_test(sizes_are_read_as_users_type_them),
        cmocka_unit_test(every_conversion_of_printf_can_be_formatted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
