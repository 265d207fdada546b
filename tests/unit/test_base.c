/* Numbers, lists and escaping. */
#include "lib/base/number.h"
#include "lib/base/parse.h"
#include "lib/base/text.h"
#include "tests/support/check.h"

#include <math.h>
#include <stdio.h>

TEST(fixed_numbers_are_exact)
{
    static const struct {
        pt_u128 digits;
        unsigned decimals;
        const char *text;
    } cases[] = {{0, 0, "0"},
                 {0, 9, "0"},
                 {5, 3, "0.005"},
                 {1500, 3, "1.5"},
                 {1000, 3, "1"},
                 {100, 3, "0.1"},
                 {123, 3, "0.123"},
                 {100000000, 0, "100000000"},
                 {10000000, 6, "10"},
                 {UINT64_MAX, 6, "18446744073709.551615"},
                 {~(pt_u128)0, 0, "340282366920938463463374607431768211455"}};
    char text[PT_NUMBER_BYTES], expected[PT_NUMBER_BYTES];
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        assert_int_equal(pt_print_fixed(text, cases[i].digits, cases[i].decimals) - text,
                         strlen(cases[i].text));
        assert_string_equal(text, cases[i].text);
    }
    for (uint64_t i = 0, seed = 1; i < 100000; i++) {
        uint64_t value = random_next(&seed) >> i % 64;
        pt_print_fixed(text, value, 0);
        snprintf(expected, sizeof expected, "%llu", (unsigned long long)value);
        assert_string_equal(text, expected);
    }
}

TEST(reals_read_back_and_are_short)
{
    char text[PT_NUMBER_BYTES];
    for (uint64_t i = 0, seed = 2; i < 200000; i++) {
        double fraction = i % 7 ? (double)(random_next(&seed) >> 11) * 0x1p-53 : 0.5;
        double value = ldexp(i % 2 ? fraction : -fraction, (int)(random_next(&seed) % 90) - 25);
        pt_print_real(text, value);
        if (strtod(text, NULL) != value)
            fail_msg("%a printed as %s", value, text);
    }
    static const char *const shortest[] = {"0",
                                           "0.1",
                                           "0.3",
                                           "-2.5",
                                           "100",
                                           "0.0001",
                                           "1e-07",
                                           "0.3333333333333333",
                                           "123456789012345",
                                           "1e+300"};
    for (size_t i = 0; i < PT_COUNT(shortest); i++) {
        pt_print_real(text, strtod(shortest[i], NULL));
        assert_string_equal(text, shortest[i]);
    }
}

TEST(digits_are_grouped)
{
    char text[PT_NUMBER_BYTES];
    pt_print_grouped(text, -1234567.891L, 2);
    assert_string_equal(text, "-1,234,567.89");
    pt_print_grouped(text, 999, 0);
    assert_string_equal(text, "999");
}

static void assert_rounds_as_printf(long double value, unsigned decimals)
{
    char expected[PT_NUMBER_BYTES], text[PT_NUMBER_BYTES], *to = text;
    snprintf(expected, sizeof expected, "%.*Lf", (int)decimals, value);
    const char *end = pt_print_grouped(text, value, decimals);
    for (const char *from = text; from <= end; from++)
        if (*from != ',')
            *to++ = *from;
    assert_string_equal(text, expected);
}

TEST(grouped_numbers_round_as_printf_does)
{
    uint64_t seed = 1;
    for (unsigned round = 0; round < 4000; round++) {
        unsigned decimals = round % 8;
        uint64_t bits = random_next(&seed), whole = bits >> (20 + random_next(&seed) % 44);
        double unit = (double)pt_power_of_ten(decimals);
        const double values[] = {
            ldexp((double)bits, (int)(random_next(&seed) % 80) - 80),
            ldexp((double)(whole | 1), -1 - (int)decimals),  /* an exact tie */
            ((double)whole + 0.5) / unit,                    /* as near to one as a double gets */
            (double)pt_power_of_ten(bits % 13) - 0.5 / unit, /* it may gain a digit */
            ldexp(1, (int)(bits % 80) - 15),
        };
        for (size_t i = 0; i < PT_COUNT(values); i++) {
            assert_rounds_as_printf(values[i], decimals);
            assert_rounds_as_printf(nextafter(values[i], 0), decimals);
            assert_rounds_as_printf(nextafter(values[i], INFINITY), decimals);
        }
        assert_rounds_as_printf(nextafterl(values[1], INFINITY), decimals);
        assert_rounds_as_printf(-values[1], decimals);
    }
}

TEST(lists_are_sorted_and_checked)
{
    pt_ints list = {0};
    struct pt_buf text = {0};
    assert_ok(pt_parse_list("7, 2-4,3,0\n", &list));
    pt_print_list(&text, &list);
    assert_string_equal(pt_buf_text(&text), "0,2-4,7");
    assert_fails(pt_parse_list("3-1", &list), "not a list");
    assert_fails(pt_parse_list("1,", &list), "not a list");
    assert_fails(pt_parse_list("0-2000000000", &list), "lists over");
    assert_false(pt_parse_u64("18446744073709551616", &(uint64_t){0}));
    pt_vec_deinit(&list);
    pt_buf_deinit(&text);
}

TEST(text_stays_text)
{
    static const char *const expected[] = {
        [PT_ESCAPE_TERMINAL] = "\\x1b[\\x0a<a_b>\"|é\xef\xbf\xbd",
        [PT_ESCAPE_MESSAGE] = "\\x1b[\n  <a_b>\"|é\xef\xbf\xbd",
        [PT_ESCAPE_JSON] = "\\u001b[\\u000a\\u003ca_b>\\\"|é\xef\xbf\xbd",
        [PT_ESCAPE_HTML] = "\\x1b[\\x0a&#60;a_b&#62;&#34;|é\xef\xbf\xbd",
        [PT_ESCAPE_MARKDOWN] = "\\x1b\\[\\x0a&#60;a_b&#62;\"\\|é\xef\xbf\xbd",
    };
    for (size_t style = 0; style < PT_COUNT(expected); style++) {
        struct pt_buf text = {0};
        pt_escape(&text, "\033[\n<a_b>\"|é\xff", style);
        assert_string_equal(pt_buf_text(&text), expected[style]);
        pt_buf_deinit(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(fixed_numbers_are_exact),
                                       cmocka_unit_test(reals_read_back_and_are_short),
                                       cmocka_unit_test(digits_are_grouped),
                                       cmocka_unit_test(grouped_numbers_round_as_printf_does),
                                       cmocka_unit_test(lists_are_sorted_and_checked),
                                       cmocka_unit_test(text_stays_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
