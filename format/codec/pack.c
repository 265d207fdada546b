#include "format/codec/pack.h"

#include "format/codec/rice.h"

enum {
    TRIAL_VALUES = 2048,
    QUICK_RATE = 3,
    SPARSE_BITS = 3
};

struct job {
    struct pt_plan plan;
    uint64_t *residuals;
    size_t lanes, rows;
    struct pt_bit_writer *classes, *raw;
};

void pt_packer_deinit(struct pt_packer *packer)
{
    for (int i = 0; i < 2; i++) {
        pt_buf_deinit(&packer->classes[i].bytes);
        pt_buf_deinit(&packer->raw[i].bytes);
    }
}

static uint8_t mean_bits(const uint64_t *residuals, size_t count, enum pt_coder coder)
{
    uint64_t sum = 0, counted = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned length = pt_bit_length(pt_zigzag(residuals[i]));
        /* The adaptive coder measures only the size, and only of what is not zero. */
        sum += coder == PT_CODER_RICE ? length : length - (length > 1);
        counted += coder == PT_CODER_RICE || length;
    }
    return counted ? (uint8_t)((sum + counted / 2) / counted) : 0;
}

/* Returns the bits that the rows take; only with `write` does it write them. */
PT_INLINE uint64_t rice(const struct job *job, size_t rows, bool write)
{
    uint16_t means[PT_MOST_LANES];
    uint64_t total = 0;
    for (size_t row = 0; row < rows; row++) {
        if (row < 2)
            pt_set_means(means, job->lanes, row ? job->plan.bits : job->plan.first_bits);
        for (size_t lane = 0; lane < job->lanes; lane++) {
            uint64_t value = pt_zigzag(job->residuals[row * job->lanes + lane]);
            int16_t bits = pt_rice_bits(means[lane]);
            struct pt_rice_code code = pt_rice_code(value, bits);
            means[lane] = pt_adapt(means[lane], pt_rice_length(bits, code.class), job->plan.rate);
            total += code.class + 1 + code.count;
            if (!write)
                continue;
            if (code.class >= 32)
                pt_put_bits(job->classes, 0, code.class - 31);
            unsigned zeros = PT_MIN(code.class, 31U);
            pt_put_bits(job->classes, 1ULL << zeros, zeros + 1);
            pt_put_bits(job->raw, code.raw, code.count);
        }
    }
    return total;
}

static void adaptive(const struct job *job, size_t rows)
{
    uint16_t means[PT_MOST_LANES];
    uint8_t recent[PT_MOST_LANES] = {0};
    struct pt_adaptive coder = {0};
    struct pt_lanes lanes = {job->lanes, 1, job->plan.rate, means, recent, job->residuals};
    pt_set_means(means, job->lanes, job->plan.first_bits);
    pt_adaptive_encode(&coder, &lanes, &job->classes->bytes, job->raw);
    pt_set_means(means, job->lanes, job->plan.bits);
    lanes.rows = rows - 1;
    lanes.residuals += job->lanes;
    pt_adaptive_encode(&coder, &lanes, &job->classes->bytes, job->raw);
    pt_adaptive_finish(&coder, &job->classes->bytes);
}

/* Returns the bytes that the first `rows` take. */
static size_t run(struct job *job, size_t rows)
{
    job->classes->bytes.len = job->raw->bytes.len = 0;
    if (job->plan.coder == PT_CODER_RICE)
        rice(job, rows, true);
    else
        adaptive(job, rows);
    pt_finish_bits(job->classes);
    pt_finish_bits(job->raw);
    return job->classes->bytes.len + job->raw->bytes.len;
}

static void prepare(struct job *job, enum pt_coder coder, size_t rows)
{
    job->plan.coder = coder;
    job->plan.first_bits = mean_bits(job->residuals, job->lanes, coder);
    size_t early = PT_MIN(rows - 1, PT_MAX(64 / job->lanes, 4)) * job->lanes;
    job->plan.bits = mean_bits(job->residuals + job->lanes, early, coder);
}

static uint8_t best_rate(struct job job, size_t rows)
{
    static const uint8_t rates[] = {6, 4, 2, 1};
    uint8_t best = 0;
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < PT_COUNT(rates); i++) {
        job.plan.rate = rates[i];
        uint64_t bits = rice(&job, rows, false);
        if (bits >= least)
            break;
        least = bits;
        best = rates[i];
    }
    return best;
}

void pt_pack(struct pt_packer *packer, struct pt_plan *plan, uint64_t *residuals, size_t lanes,
             size_t rows, double least_saving, struct pt_buf *out)
{
    size_t trial = PT_MIN(rows, TRIAL_VALUES / lanes);
    struct job fast = {*plan, residuals, lanes, rows, &packer->classes[0], &packer->raw[0]};
    struct job dense = {*plan, residuals, lanes, rows, &packer->classes[1], &packer->raw[1]};
    prepare(&fast, PT_CODER_RICE, rows);
    prepare(&dense, PT_CODER_ADAPTIVE, rows);
    dense.plan.rate = fast.plan.rate = packer->quick ? QUICK_RATE : best_rate(fast, trial);
    double fast_bytes = (double)rice(&fast, trial, false) / 8 + 1;
    bool noisy = packer->quick && fast.plan.bits > SPARSE_BITS;
    struct job *job =
        !noisy && (double)run(&dense, trial) < fast_bytes * (1 - least_saving) ? &dense : &fast;
    if (job == &fast || trial < rows)
        run(job, rows);
    *plan = job->plan;
    plan->class_bytes = (uint32_t)job->classes->bytes.len;
    plan->raw_bytes = (uint32_t)job->raw->bytes.len;
    pt_buf_add(out, job->classes->bytes.at, plan->class_bytes);
    pt_buf_add(out, job->raw->bytes.at, plan->raw_bytes);
    out->failed |= job->classes->bytes.failed || job->raw->bytes.failed;
}
