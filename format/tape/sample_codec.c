#include "format/tape/sample_codec.h"

struct pt_error *pt_samples_encode(struct pt_buf *out, const struct pt_sample *samples,
                                   size_t count, const struct pt_schema *schema)
{
    (void)schema;
    for (const struct pt_sample *s = samples; s < samples + count; s++) {
        const uint64_t fields[] = {s->time_ns,     s->address,  s->ip,
                                   s->data_source, s->latency,  (uint32_t)s->cpu,
                                   s->place,       s->data_map, s->code_map};
        for (size_t i = 0; i < PT_COUNT(fields); i++)
            pt_buf_varint(out, fields[i]);
    }
    return pt_buf_check(out);
}

struct pt_error *pt_samples_decode(struct pt_cursor in, const struct pt_schema *schema,
                                   struct pt_sample *samples, size_t count)
{
    for (struct pt_sample *s = samples; s < samples + count; s++) {
        uint64_t f[9];
        for (size_t i = 0; i < PT_COUNT(f); i++)
            f[i] = pt_cursor_varint(&in);
        *s = (struct pt_sample){f[0],           f[1],           f[2],
                                f[3],           (uint32_t)f[4], (int32_t)f[5],
                                (uint32_t)f[6], (uint32_t)f[7], (uint32_t)f[8]};
        if (in.failed || f[6] >= schema->places.len || PT_MAX(f[7], f[8]) > schema->maps.len)
            return pt_fail(PT_ERROR_DATA, "a block of samples is malformed");
    }
    return NULL;
}
