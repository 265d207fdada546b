/* An inherited counter adds up a thread and its descendants, living and dead, by itself. */
#include "record/targets/bank.h"
#include "record/targets/descriptors.h"
#include "record/targets/parts.h"

struct tasks {
    struct pt_part part;
    struct pt_board *board;
    PT_VEC(struct pt_bank) banks;
};

static struct pt_error *describe(struct pt_part *part)
{
    struct tasks *tasks = (struct tasks *)part;
    uint32_t place;
    PT_TRY(pt_board_add_place(tasks->board, PT_PLACE_ANYWHERE, &place));
    PT_EACH (bank, &tasks->banks)
        PT_TRY(pt_bank_describe(bank, tasks->board, place));
    return NULL;
}

static struct pt_error *enable(struct pt_part *part, bool on)
{
    PT_EACH (bank, &((struct tasks *)part)->banks)
        PT_TRY(pt_bank_enable(bank, on));
    return NULL;
}

static void read_all(struct pt_part *part)
{
    PT_EACH (bank, &((struct tasks *)part)->banks)
        pt_bank_read(bank);
}

static struct pt_error *publish(struct pt_part *part, bool last)
{
    (void)last;
    struct tasks *tasks = (struct tasks *)part;
    PT_EACH (bank, &tasks->banks)
        pt_bank_publish(bank, tasks->board);
    return NULL;
}

static void close_all(struct pt_part *part)
{
    struct tasks *tasks = (struct tasks *)part;
    PT_EACH (bank, &tasks->banks)
        pt_bank_deinit(bank);
    pt_vec_deinit(&tasks->banks);
    free(tasks);
}

struct pt_error *pt_tasks_open(struct pt_board *board, const pt_tasks *list, struct pt_part **part)
{
    struct tasks *tasks = calloc(1, sizeof *tasks);
    if (!tasks)
        return pt_fail_memory();
    tasks->part = (struct pt_part){describe, enable, read_all, publish, close_all, NULL, NULL};
    tasks->board = board;
    *part = &tasks->part;

    const struct pt_target typical = pt_board_task(board, 0, false);
    board->descriptors += list->len * pt_counters_descriptors(board->list, &typical);
    PT_TRY(pt_descriptors_require(board->descriptors));
    PT_TRY(pt_vec_resize(&tasks->banks, list->len));
    for (size_t i = 0; i < list->len; i++) {
        const struct pt_target target =
            pt_board_task(board, list->at[i].tid, !board->request->no_inherit);
        PT_TRY(
            pt_board_unless_ended(board, pt_bank_open(&tasks->banks.at[i], board->list, &target)));
    }
    return NULL;
}
