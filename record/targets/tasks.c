/* An inherited counter adds up a thread and its descendants, living and dead, by itself. */
#include "record/targets/bank.h"
#include "record/targets/parts.h"

struct tasks {
    struct pt_part part;
    struct pt_board *board;
    PT_VEC(struct pt_bank) banks; /* by root, until attaching is over */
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
        pt_bank_pause(bank, !on);
    return NULL;
}

static void read_all(struct pt_part *part)
{
    PT_EACH (bank, &((struct tasks *)part)->banks)
        pt_bank_read(bank);
}

static struct pt_error *publish(struct pt_part *part, bool last)
{
    struct tasks *tasks = (struct tasks *)part;
    bool lacking = pt_board_is_lacking(tasks->board);
    PT_EACH (bank, &tasks->banks) {
        if (last && (tasks->board->waited || pt_bank_is_behind(bank)))
            pt_bank_read_again(bank);
        PT_EACH (cell, &bank->cells)
            cell->state |= lacking ? PT_INCOMPLETE : 0;
        pt_bank_publish(bank, tasks->board);
    }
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

static struct pt_error *add_task(struct pt_part *part, struct pt_task task, uint32_t root)
{
    struct tasks *tasks = (struct tasks *)part;
    const struct pt_board *board = tasks->board;
    const struct pt_target target = pt_board_task(board, task.tid, !board->request->no_inherit);
    PT_TRY(pt_vec_resize(&tasks->banks, root + 1));
    return pt_bank_open_running(&tasks->banks.at[root], board->list, &target);
}

static void drop_task(struct pt_part *part, uint32_t root)
{
    struct tasks *tasks = (struct tasks *)part;
    if (root < tasks->banks.len)
        pt_bank_deinit(&tasks->banks.at[root]);
}

/* Each snapshot visits every bank, and attaching can leave many more empty ones than full. */
static struct pt_error *attached(struct pt_part *part)
{
    struct tasks *tasks = (struct tasks *)part;
    size_t kept = 0;
    PT_EACH (bank, &tasks->banks)
        if (bank->counters)
            tasks->banks.at[kept++] = *bank;
    tasks->banks.len = kept;
    return NULL;
}

struct pt_error *pt_tasks_open(struct pt_board *board, struct pt_part **part)
{
    struct tasks *tasks = calloc(1, sizeof *tasks);
    if (!tasks)
        return pt_fail_memory();
    const struct pt_target typical = pt_board_task(board, 0, false);
    tasks->part = (struct pt_part){
        .describe = describe,
        .enable = enable,
        .read = read_all,
        .publish = publish,
        .close = close_all,
        .add_task = add_task,
        .drop_task = drop_task,
        .attached = attached,
        .task_descriptors = pt_counters_descriptors(board->list, &typical),
    };
    tasks->board = board;
    *part = &tasks->part;
    return NULL;
}
