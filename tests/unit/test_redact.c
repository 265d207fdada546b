/* The aliases, the lists of what may stay, and a schema with a secret in every field. */
#include "format/redact/alias.h"
#include "format/redact/public.h"
#include "lib/model/tables.h"
#include "tests/support/check.h"

static const struct pt_redact_key key = {{0x0706050403020100, 0x0f0e0d0c0b0a0908}};

TEST(the_hash_gives_the_example_of_the_siphash_paper)
{
    const uint8_t message[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14};
    assert_int_equal(pt_keyed_hash(&key, message, sizeof message), 0xa129ca6149be45e5);
}

TEST(addresses_keep_their_offsets_and_stay_apart)
{
    struct pt_keys seen = {0};
    for (uint64_t i = 0; i < 20000; i++) {
        uint64_t line = (i & 1) << 63 | (0x7f0000000000 + 128 * i);
        uint64_t alias = pt_alias_address(&key, line);
        assert_int_not_equal(alias, line);
        assert_int_equal(alias >> 63, i & 1);
        assert_int_equal(pt_alias_address(&key, line + i % 128), alias + i % 128);
        uint32_t number;
        assert_ok(pt_keys_add(&seen, &alias, sizeof alias, &number));
        assert_int_equal(number, i);
    }
    assert_int_equal(pt_alias_address(&key, 0), 0);
    pt_keys_deinit(&seen);
}

TEST(only_listed_kinds_of_event_name_stay)
{
    static const struct {
        const char *name;
        bool stays;
    } names[] = {
        {"cycles", true},
        {"L1-dcache-load-misses:uk", true},
        {"INST_RETIRED.ANY_P:c1:e1", true},
        {"r01c2", true},
        {"cycles:u [cpu_core]", true},
        {"cpu_core/cycles:u/", true},
        {"cpu/event=0x3c,umask=1,inv/u", true},
        {"sched:sched_switch", true},
        {"syscalls:sys_enter_read:k", true},
        {"mem:0x601040:w", false},
        {"mem:6295616", false},
        {"mem:0x601040/8:rw", false},
        {"0x601040", false},
        {"probe_bank:transfer", false},
        {"sdt_bank:transfer", false},
        {"bank:transfer", false},
        {"uprobe/retprobe/", false},
        {"uprobe/path=/opt/bank,offset=4/", false},
        {"cpu/event=1,name=bank/", false},
        {"cpu/config1=0x601040/", false},
        {"cpu/event=1", false},
        {"/opt/bank/", false},
        {"cycles:bank", false},
        {"cycles /opt/bank", false},
    };
    for (size_t i = 0; i < PT_COUNT(names); i++)
        if (pt_public_event(names[i].name) != names[i].stays)
            fail_msg("%s", names[i].name);
}

TEST(a_formula_stays_only_with_public_events)
{
    static const struct {
        const char *expression;
        bool stays;
    } cases[] = {
        {"instructions / cycles", true},
        {"(cpu@INST_RETIRED.ANY\\,cmask\\=0x1@ if #SMT_on else 1e9*page\\-faults) - 0.5", true},
        {"sched\\:sched_switch/duration_time", true},
        {"mem\\:0x601040\\:w / cycles", false},
        {"cycles / probe_bank:transfer", false},
        {"\\/opt\\/bank + 1", false},
        {"\"bank transfers\" / 2", false},
        {"cpu@event\\=1\\,name\\=bank@", false},
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        struct pt_formula formula = {"name", cases[i].expression, "", "", "", "", "a;b", "", 0, 0};
        if (pt_public_formula(&formula) != cases[i].stays)
            fail_msg("%s", cases[i].expression);
    }
}

#define SECRET "/home/secret/file:1"

/* Through the tables' own description, so that a field added later is covered too. */
static size_t visit_texts(struct pt_schema *schema, bool plant)
{
    size_t found = 0;
    for (int id = 0; id < PT_TABLE_COUNT; id++) {
        if (plant)
            assert_ok(pt_table_resize(schema, id, 1));
        for (size_t row = 0; row < pt_table_length(schema, id); row++) {
            for (const struct pt_field *field = pt_table(id)->fields; field->type; field++) {
                if (field->type != PT_FIELD_TEXT)
                    continue;
                const char **text = (void *)((char *)pt_table_row(schema, id, row) + field->offset);
                if (plant)
                    assert_ok(pt_schema_set_text(schema, text, SECRET));
                found += strstr(*text, "secret") != NULL;
            }
        }
    }
    return found;
}

struct keeper {
    struct pt_sink sink;
    struct pt_schema schema;
};

static struct pt_error *keep(struct pt_sink *sink, const struct pt_record *record)
{
    return pt_schema_copy(&((struct keeper *)sink)->schema, record->schema);
}

TEST(no_text_or_address_of_any_table_gets_through)
{
    struct pt_schema schema = {0};
    assert_true(visit_texts(&schema, true) > 15);
    assert_ok(pt_schema_add_event(
        &schema,
        (struct pt_event){.name = "watch", .flags = PT_EVENT_HAS_ATTR, .config1 = 0x601040}));
    assert_ok(pt_schema_add_formula(
        &schema, (struct pt_formula){"ipc", "instructions / cycles", .description = SECRET}));
    schema.maps.at->start = schema.maps.at->offset = schema.maps.at->inode = 0x601000;

    struct keeper keeper = {.sink.put = keep};
    struct pt_sink *redactor;
    const struct pt_redact_request request = {true};
    assert_ok(pt_redactor_create(&key, &request, &keeper.sink, &redactor));
    assert_ok(redactor->put(redactor, &(struct pt_record){PT_RECORD_BEGIN, .schema = &schema}));
    struct pt_schema *result = &keeper.schema;
    assert_int_equal(visit_texts(result, false), 0);
    assert_int_equal(result->events.at[1].config1 | result->events.at[1].flags, 0);
    assert_int_equal(result->maps.at->start | result->maps.at->offset, 0);
    assert_int_not_equal(result->maps.at->inode, 0x601000);
    assert_int_equal(result->formulas.len, 1);
    assert_string_equal(result->formulas.at->expression, "instructions / cycles");
    pt_sink_destroy(redactor);
    pt_schema_deinit(result);
    pt_schema_deinit(&schema);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hash_gives_the_example_of_the_siphash_paper),
        cmocka_unit_test(addresses_keep_their_offsets_and_stay_apart),
        cmocka_unit_test(only_listed_kinds_of_event_name_stay),
        cmocka_unit_test(a_formula_stays_only_with_public_events),
        cmocka_unit_test(no_text_or_address_of_any_table_gets_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
