#include "report/c2c/line.h"

/* Padding cures false sharing cheaply, so it is worth naming even beside a busier lock. */
enum {
    FALSE_SHARE_ONE_IN = 10
};

/* Enough of a set of threads to tell whether it has any but a given one. */
struct thread_set {
    uint32_t size; /* 2 stands for more too */
    uint32_t first;
};

static void thread_set_add(struct thread_set *set, uint32_t thread)
{
    if (!set->size)
        *set = (struct thread_set){1, thread};
    else if (thread != set->first)
        set->size = 2;
}

static bool has_other(struct thread_set set, uint32_t thread)
{
    return set.size > 1 || (set.size && set.first != thread);
}

/* A locked load is the first half of an atomic update. */
static bool writes(const struct c2c_offset *offset)
{
    return offset->stats.of[PT_C2C_STORE] || offset->stats.of[PT_C2C_LOCKS];
}

struct weights {
    uint64_t same, apart; /* by whether the other thread wants the same bytes */
    uint32_t offsets;
    uint32_t hottest; /* the offset with most of `same` */
    uint64_t hottest_weight;
};

/* `from` to `to` are all at one offset. `writers` are those of the whole line. */
static void weigh(const struct c2c_offset *from, const struct c2c_offset *to,
                  struct thread_set writers, bool contended, struct weights *weights)
{
    struct thread_set users = {0}, writers_here = {0};
    for (const struct c2c_offset *at = from; at < to; at++) {
        thread_set_add(&users, at->thread_id);
        if (writes(at))
            thread_set_add(&writers_here, at->thread_id);
    }
    uint64_t same = 0;
    for (const struct c2c_offset *at = from; at < to; at++) {
        uint64_t weight =
            contended ? pt_c2c_contended(&at->stats) : at->stats.of[PT_C2C_NR_ENTRIES];
        /* Where no other thread was seen to write, those that read these bytes are the suspects. */
        bool presumed = !has_other(writers, at->thread_id) && users.size > 1 &&
                        (writers_here.size || !writers.size);
        *(has_other(writers_here, at->thread_id) || presumed ? &same : &weights->apart) += weight;
    }
    weights->same += same;
    weights->offsets++;
    if (same > weights->hottest_weight) {
        weights->hottest_weight = same;
        weights->hottest = from->offset;
    }
}

/* The numbers of a line's threads. */
struct thread_counts {
    uint32_t all, writers, sampled_again;
};

static struct pt_error *count_threads(const struct c2c_line *line, struct thread_counts *counts)
{
    struct pt_keys all = {0}, writers = {0}, again = {0};
    struct pt_error *error = NULL;
    for (size_t i = 0; i < line->offsets.len && !error; i++) {
        const struct c2c_offset *offset = &line->offsets.at[i];
        const uint32_t *id = &offset->thread_id;
        uint32_t known = (uint32_t)all.list.len, number;
        error = pt_keys_add(&all, id, sizeof *id, &number);
        if (!error && (number < known || offset->stats.of[PT_C2C_NR_ENTRIES] > 1))
            error = pt_keys_add(&again, id, sizeof *id, &number);
        if (!error && writes(offset))
            error = pt_keys_add(&writers, id, sizeof *id, &number);
    }
    *counts = (struct thread_counts){(uint32_t)all.list.len, (uint32_t)writers.list.len,
                                     (uint32_t)again.list.len};
    pt_keys_deinit(&all);
    pt_keys_deinit(&writers);
    pt_keys_deinit(&again);
    return error;
}

static struct weights weigh_line(const struct c2c_line *line)
{
    struct thread_set writers = {0};
    struct weights weights = {0};
    PT_EACH (offset, &line->offsets)
        if (writes(offset))
            thread_set_add(&writers, offset->thread_id);
    const struct c2c_offset *offsets = line->offsets.at;
    for (size_t from = 0, to = 0; from < line->offsets.len; from = to) {
        while (to < line->offsets.len && offsets[to].offset == offsets[from].offset)
            to++;
        weigh(offsets + from, offsets + to, writers, pt_c2c_contended(&line->stats), &weights);
    }
    return weights;
}

static enum c2c_verdict judge_sharing(const struct c2c_line *line, const struct weights *weights,
                                      const struct thread_counts *threads, struct pt_buf *evidence)
{
    unsigned long long same = weights->same, apart = weights->apart;
    bool contended = pt_c2c_contended(&line->stats);
    const char *noun = contended ? "contended loads" : "samples";
    if (threads->writers)
        pt_buf_printf(evidence, ", %u of them writing; ", threads->writers);
    else
        pt_buf_puts(evidence, ", and no write was sampled; ");
    if (apart * FALSE_SHARE_ONE_IN < same + apart) {
        pt_buf_printf(evidence, "%llu of %llu %s are of bytes that threads share (most at 0x%x)",
                      same, same + apart, noun, weights->hottest);
        return C2C_TRUE_SHARING;
    }
    /* Without contended loads, a thread that was seen once may only have set the data up. */
    if (apart == 1 || (!contended && threads->sampled_again < 2)) {
        pt_buf_puts(evidence, "it may be false sharing, but that would rest on one sample");
        return C2C_UNKNOWN;
    }
    pt_buf_printf(evidence, "%llu of %llu %s are of bytes that no other thread writes", apart,
                  same + apart, noun);
    if (same)
        pt_buf_printf(evidence, " (the rest, most at 0x%x, is true sharing)", weights->hottest);
    return C2C_FALSE_SHARING;
}

struct pt_error *c2c_judge(struct c2c_line *line, struct pt_buf *evidence)
{
    struct thread_counts threads;
    PT_TRY(count_threads(line, &threads));
    line->thread_count = threads.all;
    bool contended = pt_c2c_contended(&line->stats);
    struct weights weights = weigh_line(line);
    line->verdict = C2C_UNKNOWN;
    if (!line->address) {
        pt_buf_puts(evidence, "these samples have no address");
        return NULL;
    }
    pt_buf_printf(evidence, "%u thread%s on %u offset%s", line->thread_count,
                  line->thread_count == 1 ? "" : "s", weights.offsets,
                  weights.offsets == 1 ? "" : "s");
    if (line->thread_count == 1 && contended) {
        pt_buf_puts(evidence, "; it moved between cores, or the other party was not sampled");
    } else if (line->thread_count == 1) {
        line->verdict = C2C_ONE_THREAD;
    } else if (threads.writers || contended) {
        line->verdict = judge_sharing(line, &weights, &threads, evidence);
    } else if (line->stats.of[PT_C2C_NOPARSE]) {
        pt_buf_puts(evidence, "; the samples do not tell loads from stores");
    } else {
        pt_buf_puts(evidence, ", and no write was sampled");
        line->verdict = C2C_READ_ONLY;
    }
    return NULL;
}
