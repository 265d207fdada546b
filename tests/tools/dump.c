/*
 * Prints all that perftape reads from a recording, a line for each thing, so that another reader
 * can be compared with it. The lines, with decimal numbers, are:
 *
 *   segment
 *   snapshot TIME FLAGS PHASE STATE,VALUE,ENABLED,RUNNING...     one for each series in its block
 *            STATE/VALUE/LOW/MEAN/HIGH...                        and for each of its context
 *   sample TIME ADDRESS IP SOURCE LATENCY CPU PLACE DATA_MAP CODE_MAP
 *   schema RUN_ID PART FLAGS MEAN_RUNS EPOCH PERIOD              the segment's last, at its end
 *   table NUMBER CELL...      a row; text is "x" and its bytes in hex, and a double is its 64 bits
 */
#include "format/open.h"
#include "lib/model/tables.h"
#include "tests/support/check.h"

#include <inttypes.h>
#include <stdio.h>

static void print_cell(const void *at, enum pt_field_type type)
{
    uint64_t bits;
    if (type == PT_FIELD_TEXT) {
        fputs(" x", stdout);
        for (const char *text = *(const char *const *)at; *text; text++)
            printf("%02x", (uint8_t)*text);
    } else if (type == PT_FIELD_U32 || type == PT_FIELD_I32) {
        printf(" %" PRId64,
               type == PT_FIELD_U32 ? (int64_t) * (const uint32_t *)at : *(const int32_t *)at);
    } else {
        memcpy(&bits, at, sizeof bits);
        printf(" %" PRIu64, bits);
    }
}

static void print_schema(const struct pt_schema *schema)
{
    printf("schema %" PRIu64 " %u %u %u %" PRIu64 " %" PRIu64 "\n", schema->run_id, schema->part,
           schema->flags, schema->mean_runs, schema->epoch_ns, schema->period_ns);
    for (int id = 0; id < PT_TABLE_COUNT; id++) {
        for (size_t row = 0; row < pt_table_length(schema, id); row++) {
            printf("table %d", id);
            for (const struct pt_field *field = pt_table(id)->fields; field->type; field++)
                print_cell((const char *)pt_table_row(schema, id, row) + field->offset,
                           field->type);
            putchar('\n');
        }
    }
}

static void print_snapshot(const struct pt_snapshot *snapshot)
{
    printf("snapshot %" PRIu64 " %u %u", snapshot->time_ns, snapshot->flags, snapshot->phase);
    for (size_t i = 0; i < snapshot->count; i++)
        printf(" %u,%" PRIu64 ",%" PRIu64 ",%" PRIu64, snapshot->states[i],
               snapshot->readings[i].value, snapshot->readings[i].enabled,
               snapshot->readings[i].running);
    for (size_t i = 0; i < snapshot->context_count; i++) {
        const struct pt_context_reading *c = &snapshot->context[i];
        printf(" %u/%" PRIu64 "/%" PRIu64 "/%" PRIu64 "/%" PRIu64, c->state, c->value, c->low,
               c->mean, c->high);
    }
    putchar('\n');
}

static struct pt_error *print(struct pt_sink *sink, const struct pt_record *record)
{
    (void)sink;
    if (record->kind == PT_RECORD_BEGIN)
        puts("segment");
    else if (record->kind == PT_RECORD_SNAPSHOT)
        print_snapshot(&record->snapshot);
    else if (record->kind == PT_RECORD_END)
        print_schema(record->schema);
    for (size_t i = 0; record->kind == PT_RECORD_SAMPLES && i < record->sample_count; i++) {
        const struct pt_sample *s = &record->samples[i];
        printf("sample %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %u %d %u %u %u\n",
               s->time_ns, s->address, s->ip, s->data_source, s->latency, s->cpu, s->place,
               s->data_map, s->code_map);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    struct pt_source *source;
    assert_ok(pt_source_open((const char *const *)argv + 1, (size_t)argc - 1,
                             &(struct pt_read_options){0}, &source));
    assert_ok(pt_copy_records(source, &(struct pt_sink){.put = print}));
    pt_source_destroy(source);
    return 0;
}
