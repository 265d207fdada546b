/* Headers and blocks that are repeated, moved, swapped or lost never give a wrong number. */
#include "lib/replay/replay.h"
#include "tests/support/check.h"
#include "tests/support/tapes.h"

#define SCHEMA "event a\ngrid\n"
#define ONE_PART "run id=1\n" SCHEMA "snap 1 100\nflush\nsnap 2 300\nflush\nsnap 3 600\n"
#define THREE_PARTS                                                                                \
    "run id=2\n" SCHEMA "snap 1 100\n"                                                             \
    "run id=2 part=1\n" SCHEMA "snap 1 flags=1 0\nsnap 2 200\n"                                    \
    "run id=2 part=2\n" SCHEMA "snap 2 flags=1 0\nsnap 3 300\n"

enum {
    TOTAL = 600,
    MOST_PIECES = 32
};

/* The recordings of a file. Every run counts TOTAL. */
static const char *const files[][2] = {{ONE_PART}, {THREE_PARTS}, {ONE_PART, THREE_PARTS}};

struct file {
    struct pt_buf bytes;
    size_t starts[MOST_PIECES + 1], count;
};

struct order {
    size_t at[MOST_PIECES + 1], len;
};

static struct order make_file(const char *const *scripts, struct file *file)
{
    *file = (struct file){0};
    for (size_t i = 0; i < 2 && scripts[i]; i++)
        tape_from_script(scripts[i], &file->bytes);
    struct order order = {0};
    for (size_t at = 0; at < file->bytes.len; file->starts[++file->count] = at) {
        struct pt_block block;
        assert_true(file->count < MOST_PIECES);
        order.at[order.len++] = file->count;
        at += pt_block_get((uint8_t *)file->bytes.at + at, file->bytes.len - at, &block)
                  ? PT_BLOCK_HEADER_BYTES + block.stored_bytes
                  : PT_TAPE_HEADER_BYTES;
    }
    return order;
}

static struct order without(struct order order, size_t place, size_t count)
{
    order.len -= count;
    memmove(&order.at[place], &order.at[place + count], (order.len - place) * sizeof *order.at);
    return order;
}

static struct order with(struct order order, size_t place, size_t piece)
{
    memmove(&order.at[place + 1], &order.at[place], (order.len++ - place) * sizeof *order.at);
    order.at[place] = piece;
    return order;
}

static struct pt_error *keep_total(void *context, const struct pt_frame *frame)
{
    *(struct pt_cell *)context = frame->event_cells[0];
    return NULL;
}

static struct pt_cell play(const struct file *file, struct order order, struct pt_health *health)
{
    struct pt_buf bytes = {0};
    for (const size_t *piece = order.at; piece < order.at + order.len; piece++)
        pt_buf_add(&bytes, file->bytes.at + file->starts[*piece],
                   file->starts[*piece + 1] - file->starts[*piece]);
    struct pt_cell total = PT_CELL(PT_NOT_COUNTED);
    const struct pt_query query = {0};
    struct pt_sink *replay;
    assert_ok(pt_replay_create(&query, NULL, (struct pt_frame_sink){keep_total, &total}, &replay));
    assert_ok(tape_play(bytes.at, bytes.len, &(struct pt_read_options){0}, replay, health));
    pt_sink_destroy(replay);
    pt_buf_deinit(&bytes);
    return total;
}

static void check(const struct file *file, struct order order, const char *what, size_t a, size_t b)
{
    struct pt_health health;
    struct pt_cell total = play(file, order, &health);
    bool right = total.status == PT_MEASURED && total.value == TOTAL;
    if (right ? !health.damaged && !health.unfinished
              : total.status < PT_PARTIAL || !health.damaged)
        fail_msg("%s %zu, %zu of %zu: %g, %s, %s", what, a, b, file->count, total.value,
                 pt_status_name(total.status), health.damaged ? "damaged" : "not damaged");
}

TEST(any_piece_can_be_repeated_moved_or_swapped)
{
    for (size_t i = 0; i < PT_COUNT(files); i++) {
        struct file file;
        struct order order = make_file(files[i], &file);
        for (size_t a = 0; a < order.len; a++) {
            for (size_t b = 0; b <= order.len; b++) {
                check(&file, with(order, b, a), "repeat", a, b);
                if (b == order.len || b == a)
                    continue;
                check(&file, with(without(order, a, 1), b, a), "move", a, b);
                struct order swapped = order;
                swapped.at[a] = b;
                swapped.at[b] = a;
                check(&file, swapped, "swap", a, b);
            }
        }
        pt_buf_deinit(&file.bytes);
    }
}

TEST(a_repeated_piece_costs_nothing)
{
    struct file file;
    struct order order = make_file(files[1], &file);
    for (size_t piece = 0; piece < order.len; piece++) {
        struct pt_cell total = play(&file, with(order, piece, piece), &(struct pt_health){0});
        assert_int_equal(total.status, PT_MEASURED);
        assert_int_equal(total.count, TOTAL);
    }
    pt_buf_deinit(&file.bytes);
}

TEST(any_stretch_before_the_end_block_can_be_lost)
{
    struct file file;
    struct order order = make_file(files[1], &file);
    for (size_t first = 0; first < order.len - 1; first++)
        for (size_t count = 1; first + count < order.len; count++)
            check(&file, without(order, first, count), "lose", first, count);
    pt_buf_deinit(&file.bytes);
}

TEST(every_recording_needs_its_header)
{
    struct file file;
    struct order order = make_file(files[2], &file);
    size_t headers = 0;
    for (size_t i = 0; i < order.len; i++) {
        if (file.starts[i + 1] - file.starts[i] != PT_TAPE_HEADER_BYTES)
            continue;
        struct pt_health health;
        assert_int_equal(play(&file, without(order, i, 1), &health).runs, 2);
        assert_int_equal(health.damaged, 1);
        headers++;
    }
    assert_int_equal(headers, 2);
    pt_buf_deinit(&file.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_piece_can_be_repeated_moved_or_swapped),
        cmocka_unit_test(a_repeated_piece_costs_nothing),
        cmocka_unit_test(any_stretch_before_the_end_block_can_be_lost),
        cmocka_unit_test(every_recording_needs_its_header),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
