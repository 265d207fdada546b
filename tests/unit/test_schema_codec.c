/* A decoder that knows more tables and columns than a file has. */
#include "format/codec/schema_codec.h"
#include "tests/support/check.h"

/*
 * As if from a version that had only the first five tables, an event's name, a place's CPU, and a
 * series' event and place. The numbers are zigzagged.
 */
static const char older[] = "\7\0\0\0\0\0\5"
                            "\0\0"
                            "\0\0"
                            "\1\1\3cs\0"
                            "\1\1\1\6"
                            "\1\2\1\0\1\0";

TEST(what_a_file_lacks_gets_its_default)
{
    const struct pt_schema_minimum minimum = {5, {2, 5, 1, 1, 2}};
    struct pt_schema schema = {0};
    assert_ok(
        pt_schema_decode_with(pt_cursor_over(older, sizeof older - 1), &minimum, false, &schema));
    assert_int_equal(schema.run_id, 7);
    assert_string_equal(schema.events.at[0].name, "cs");
    assert_string_equal(schema.events.at[0].unit, "");
    assert_int_equal(schema.events.at[0].config2, 0);
    assert_int_equal(schema.places.at[0].cpu, 3);
    assert_int_equal(schema.places.at[0].tid, PT_ANY);
    assert_string_equal(schema.places.at[0].cgroup, "");
    assert_int_equal(schema.series.len, 1);
    assert_int_equal(schema.phases.len + schema.incidents.len + schema.symbols.len, 0);
    pt_schema_deinit(&schema);
}

TEST(less_than_the_minimum_is_malformed)
{
    struct pt_cursor in = pt_cursor_over(older, sizeof older - 1);
    struct pt_schema schema = {0};
    assert_fails(pt_schema_decode(in, false, &schema), "tables are malformed");
    const struct pt_schema_minimum minimum = {5, {2, 5, 2, 1, 2}};
    assert_fails(pt_schema_decode_with(in, &minimum, false, &schema), "events are malformed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_file_lacks_gets_its_default),
        cmocka_unit_test(less_than_the_minimum_is_malformed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
