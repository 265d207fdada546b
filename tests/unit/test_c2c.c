/* The decision table by hand, and that every split of the samples adds up to the whole. */
#include "lib/model/facts.h"
#include "report/c2c/data_source.h"
#include "report/c2c/tally.h"
#include "tests/support/check.h"

#include <linux/perf_event.h>

#define S PERF_MEM_S
#define LOAD_HIT (S(OP, LOAD) | S(LVL, HIT))
#define REMOTE (1ULL << 37)
#define PEER (1ULL << 39)

static void assert_decodes(uint64_t source, uint64_t address, bool mapped, const char *wanted)
{
    struct pt_c2c_stats stats = {0};
    char got[400] = "", *end = got;
    pt_c2c_add(&stats, pt_c2c_decode(source, address, mapped), 1);
    assert_int_equal(stats.of[PT_C2C_NR_ENTRIES], 1);
    for (int field = 1; field < PT_C2C_FIELDS; field++)
        for (uint64_t i = 0; i < stats.of[field]; i++)
            end = stpcpy(stpcpy(end, end > got ? " " : ""), pt_c2c_name(field));
    assert_string_equal(got, wanted);
}

TEST(decodes_by_hand)
{
    static const struct {
        uint64_t source;
        const char *fields;
    } cases[] = {
        {S(OP, NA) | S(LOCK, LOCKED) | S(BLK, DATA), "locks blk_data noparse"},
        {LOAD_HIT | S(LVL, L1) | S(LVL, LFB) | S(BLK, ADDR), "load ld_fbhit ld_l1hit blk_addr"},
        {LOAD_HIT | S(LVL, IO) | S(LVL, UNC) | S(OP, STORE), "load ld_uncache ld_io"},
        {LOAD_HIT | S(LVL, L2) | S(SNOOP, HITM), "load ld_l2hit"},
        {LOAD_HIT | S(LVL, L3) | S(SNOOP, HITM), "load lcl_hitm tot_hitm"},
        {LOAD_HIT | S(LVL, L2) | S(LVL, L3) | PEER,
         "load ld_l2hit ld_llchit lcl_peer lcl_peer tot_peer tot_peer"},
        {LOAD_HIT | S(LVL, LOC_RAM) | S(LVL, REM_RAM2), "load ld_excl ld_excl lcl_dram rmt_dram"},
        {LOAD_HIT | REMOTE | S(SNOOP, HIT), "load ld_shared rmt_hit rmt_dram"},
        {LOAD_HIT | REMOTE | 1ULL << 43 | S(SNOOP, HITM), "load"},
        {S(OP, LOAD) | S(LVL, REM_CCE1) | S(SNOOP, HITM) | PEER, "load rmt_hitm tot_hitm"},
        {S(OP, LOAD) | S(LVL, MISS) | S(LVL, REM_CCE2) | PEER,
         "load ld_miss rmt_peer tot_peer rmt_hit"},
        {S(OP, STORE) | S(LVL, HIT) | S(LVL, L1) | S(LVL, UNC), "store st_uncache st_l1hit"},
        {S(OP, STORE) | S(LVL, MISS) | S(LVL, L1), "store st_l1miss"},
        {S(OP, STORE) | S(LVL, NA), "store st_na"},
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++)
        assert_decodes(cases[i].source, 64, true, cases[i].fields);
    assert_decodes(LOAD_HIT | S(LVL, L1), 0, false, "load ld_noadrs");
    assert_decodes(S(OP, STORE) | S(LVL, NA), 0, false, "store st_noadrs");
    assert_decodes(S(OP, STORE), 64, false, "store nomap");
    assert_decodes(S(OP, NA), 64, false, "noparse");
}

TEST(counts_are_64_bits_wide)
{
    struct pt_c2c_stats stats = {0};
    pt_c2c_add(&stats, pt_c2c_decode(LOAD_HIT | S(LVL, L2) | S(LVL, L3) | PEER, 64, true),
               1ULL << 40);
    assert_int_equal(stats.of[PT_C2C_LOAD], 1ULL << 40);
    assert_int_equal(stats.of[PT_C2C_TOT_PEER], 1ULL << 41);
}

enum {
    SAMPLES = 4000,
    THREADS = 4
};

static void make_schema(struct pt_schema *schema, uint32_t part)
{
    *schema = (struct pt_schema){.run_id = 1 + part / 2, .part = part % 2};
    for (int32_t i = 0; i < THREADS; i++) {
        struct pt_place place = PT_PLACE_ANYWHERE;
        place.tid = (i + (int32_t)part) % THREADS;
        place.pid = place.tid / 2;
        assert_ok(pt_schema_add_place(schema, place));
        assert_ok(pt_schema_set_cpu(schema, (struct pt_cpu){.number = 50 * i, .node = i % 2}));
        assert_ok(pt_schema_add_map(
            schema, (struct pt_map){.space = (uint32_t)i / 2, .flags = i % 2 ? PT_MAP_SHARED : 0}));
    }
}

/* Two runs of two segments. */
static void accumulate(const struct c2c_query *query, struct c2c_result *result)
{
    struct c2c_tally tally = {.query = query};
    uint64_t seed = 7;
    for (uint32_t part = 0; part < 4; part++) {
        struct pt_schema schema;
        struct pt_sample sample;
        struct pt_record record = {PT_RECORD_BEGIN, &schema, .samples = &sample, .sample_count = 1};
        make_schema(&schema, part);
        assert_ok(c2c_tally_put(&tally, &record));
        record.kind = PT_RECORD_SAMPLES;
        for (int i = 0; i < SAMPLES / 4; i++) {
            /* Half of them go to one site, to overflow its list. */
            uint64_t bits = i % 2 ? random_next(&seed) : 99;
            sample = (struct pt_sample){.time_ns = bits % 1000,
                                        .address = (bits >> 10) % 40 * 8 + !(i % 2),
                                        .ip = (bits >> 20) % 3,
                                        .data_source = random_next(&seed),
                                        .cpu = (int32_t)((bits >> 30) % 6 * 50) -
                                               1 * ((bits >> 30) % 6 == 0),
                                        .place = (bits >> 40) % THREADS,
                                        .data_map = (bits >> 44) % 5,
                                        .code_map = (bits >> 50) % 5};
            assert_ok(c2c_tally_put(&tally, &record));
        }
        record.kind = PT_RECORD_END;
        assert_ok(c2c_tally_put(&tally, &record));
        pt_schema_deinit(&schema);
    }
    assert_ok(c2c_tally_result(&tally, result));
    c2c_tally_deinit(&tally);
}

static void add(struct pt_c2c_stats *sum, const struct pt_c2c_stats *part)
{
    for (int field = 0; field < PT_C2C_FIELDS; field++)
        sum->of[field] += part->of[field];
}

/* Adds the result's totals to `sum`, once its parts, lines and offsets are seen to agree. */
static size_t check_split(struct pt_query rows, uint32_t line_size, struct pt_c2c_stats *sum)
{
    struct c2c_result result = {0};
    struct pt_c2c_stats parts = {0}, lines = {0};
    accumulate(&(struct c2c_query){.rows = &rows, .line_size = line_size, .all = true}, &result);
    PT_EACH (part, &result.parts)
        add(&parts, &part->stats);
    PT_EACH (line, &result.lines) {
        struct pt_c2c_stats offsets = {0};
        PT_EACH (offset, &line->offsets)
            add(&offsets, &offset->stats);
        assert_memory_equal(&offsets, &line->stats, sizeof offsets);
        add(&lines, &line->stats);
    }
    assert_memory_equal(&parts, &result.totals, sizeof parts);
    assert_memory_equal(&lines, &result.totals, sizeof lines);
    add(sum, &result.totals);
    size_t count = result.parts.len;
    c2c_result_deinit(&result);
    return count;
}

TEST(the_parts_of_any_split_give_the_whole)
{
    static const struct {
        struct pt_query rows;
        size_t parts;
    } splits[] = {
        {{.scope = PT_SCOPE_THREAD}, 2 * THREADS},
        {{.scope = PT_SCOPE_CPU}, 6},
        {{.scope = PT_SCOPE_NODE}, 3},
        {{.per_run = true}, 2},
        {{.window_ns = 300}, 2 * 4},
        {{.window_ns = 500, .scope = PT_SCOPE_NODE}, 2 * 2 * 3},
    };
    struct pt_c2c_stats whole = {0}, halves = {0};
    check_split((struct pt_query){0}, 64, &whole);
    assert_int_equal(whole.of[PT_C2C_NR_ENTRIES], SAMPLES);
    for (size_t i = 0; i < PT_COUNT(splits); i++) {
        struct pt_c2c_stats sum = {0};
        assert_int_equal(check_split(splits[i].rows, 8U << i, &sum), splits[i].parts);
        assert_memory_equal(&sum, &whole, sizeof sum);
    }
    check_split((struct pt_query){.until_ns = 400}, 64, &halves);
    check_split((struct pt_query){.from_ns = 400}, 64, &halves);
    assert_memory_equal(&halves, &whole, sizeof whole);
}

TEST(the_release_s_command_line_tells_which_samples_are_stores)
{
    static const struct {
        const char *line;
        bool store;
    } cases[] = {
        {"perftape record --mem-event mem:0x40/8:w -e cs -- job", true},
        {"perftape record --note 'a=it'\\''s' --mem-e=mem:64:w:u job", true},
        {"perftape record --mem-event mem:0x48:w job", false},
        {"perftape record --mem-event mem:0x40:w --mem-event page-faults job", false},
        {"perftape record --mem-event mem:0x40 -e mem:0x40:w job", false},
    };
    const struct pt_sample sample = {.address = 0x40, .data_source = S(OP, NA)};
    struct c2c_corrections corrections = {0};
    struct pt_schema schema = {0};
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        assert_ok(pt_fact_set(&schema, PT_FACT_RECORDER_COMMAND, cases[i].line));
        assert_ok(c2c_corrections_begin(&corrections, &schema));
        assert_int_equal(!!(c2c_data_source(&corrections, &sample) & S(OP, STORE)), cases[i].store);
    }
    c2c_corrections_deinit(&corrections);
    pt_schema_deinit(&schema);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decodes_by_hand),
        cmocka_unit_test(counts_are_64_bits_wide),
        cmocka_unit_test(the_parts_of_any_split_give_the_whole),
        cmocka_unit_test(the_release_s_command_line_tells_which_samples_are_stores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
