#include "lib/base/parse.h"
#include "report/base/clock_time.h"
#include "report/render/c2c.h"
#include "report/render/table.h"

#include <inttypes.h>

/* A row is built column by column, so that names and values cannot drift apart. */
struct row {
    struct table table;
    const char *names[GRID_MOST_COLUMNS];
    struct value values[GRID_MOST_COLUMNS];
    size_t count;
    struct pt_arena texts;
    bool failed;
};

static void put(struct row *row, const char *name, struct value value)
{
    row->names[row->count] = name;
    row->values[row->count++] = value;
}

static void put_text(struct row *row, const char *name, const char *text)
{
    row->failed |= !text;
    put(row, name, value_text(text));
}

static void put_hex(struct row *row, const char *name, uint64_t number)
{
    put_text(row, name, pt_arena_printf(&row->texts, "0x%" PRIx64, number));
}

static void put_id(struct row *row, const char *name, int64_t id)
{
    put(row, name, id < 0 ? (struct value){0} : value_count((uint64_t)id));
}

static void put_list(struct row *row, const char *name, const pt_ints *list)
{
    struct pt_buf text = {0};
    pt_print_list(&text, list);
    put_text(row, name, pt_arena_printf(&row->texts, "%s", pt_buf_text(&text)));
    row->failed |= text.failed;
    pt_buf_deinit(&text);
}

static void put_stats(struct row *row, const struct pt_c2c_stats *stats)
{
    for (int field = 0; field < PT_C2C_FIELDS; field++)
        put(row, pt_c2c_name(field), value_count(stats->of[field]));
}

static void put_window(struct row *row, const struct c2c_window *window)
{
    const struct value empty = {0};
    put(row, "run", window->run ? value_count(window->run) : empty);
    put(row, "start", window->end_ns ? value_fixed(window->start_ns, 9) : empty);
    put(row, "end", window->end_ns ? value_fixed(window->end_ns, 9) : empty);
}

static void put_time(struct row *row, const struct c2c_window *window)
{
    const struct clock_text time = clock_text_utc(window->epoch_ns + window->start_ns);
    put_text(row, "time", window->epoch_ns ? pt_arena_printf(&row->texts, "%s", time.text) : "");
}

/* Takes the names from a row that was built for no other purpose. */
static void begin(struct row *row, struct out *out, enum out_format format, const char *schema)
{
    table_begin(&row->table, out, format, schema, row->names, row->count);
    row->count = 0;
}

static struct pt_error *send(struct row *row)
{
    struct pt_error *error = row->failed ? pt_fail_memory() : table_row(&row->table, row->values);
    pt_arena_deinit(&row->texts);
    row->count = 0;
    return error;
}

static struct pt_error *end(struct row *row, struct pt_error *error)
{
    pt_arena_deinit(&row->texts);
    return table_end(&row->table, error);
}

static void put_line(struct row *row, const struct c2c_line *line)
{
    put_hex(row, "address", line->address);
    put_stats(row, &line->stats);
    put_text(row, "verdict", c2c_verdict_name(line->verdict));
    put(row, "evidence", value_text(line->evidence));
    put(row, "variables", value_text(line->variable_symbols));
    put(row, "mapping", value_text(line->mapping));
    put(row, "threads", value_count(line->thread_count));
    put_list(row, "cpus", &line->cpus);
    put_list(row, "nodes", &line->nodes);
    put_window(row, &line->window);
    put(row, "variables_demangled", value_text(line->variables));
    put_time(row, &line->window);
}

struct pt_error *c2c_show_lines(const struct c2c_result *result, struct out *out,
                                enum out_format format)
{
    struct row row = {0};
    struct pt_error *error = NULL;
    put_line(&row, &(struct c2c_line){0});
    begin(&row, out, format, "perftape.c2c/1");
    for (size_t i = 0; i < result->lines.len && !error; i++) {
        put_line(&row, &result->lines.at[i]);
        error = send(&row);
    }
    return end(&row, error);
}

static void put_offset(struct row *row, const struct c2c_line *line,
                       const struct c2c_offset *offset)
{
    static const char *const waits[C2C_WAITS] = {"lcl_hitm_latency", "rmt_hitm_latency",
                                                 "peer_latency", "load_latency"};
    bool named = offset->variable && *offset->variable;
    put_hex(row, "address", line->address);
    put_hex(row, "offset", offset->offset);
    put_hex(row, "ip", offset->ip);
    put(row, "thread", value_text(offset->thread));
    put_id(row, "pid", offset->pid);
    put_id(row, "tid", offset->tid);
    put_list(row, "cpus", &offset->cpus);
    put_list(row, "nodes", &offset->nodes);
    put(row, "variable", value_text(offset->variable_symbol));
    put(row, "variable_offset", named ? value_count(offset->variable_offset) : (struct value){0});
    put(row, "function", value_text(offset->function_symbol));
    put(row, "object", value_text(offset->object));
    put(row, "source", value_text(offset->source));
    for (int wait = 0; wait < C2C_WAITS; wait++)
        put(row, waits[wait], value_real(c2c_mean_latency(offset->latencies[wait])));
    put_stats(row, &offset->stats);
    put_window(row, &line->window);
    put(row, "variable_demangled", value_text(offset->variable));
    put(row, "function_demangled", value_text(offset->function));
    if (offset->in_file)
        put_hex(row, "object_offset", offset->object_offset);
    else
        put_text(row, "object_offset", "");
    put_time(row, &line->window);
}

struct pt_error *c2c_show_offsets(const struct c2c_result *result, struct out *out,
                                  enum out_format format)
{
    struct row row = {0};
    struct pt_error *error = NULL;
    put_offset(&row, &(struct c2c_line){0}, &(struct c2c_offset){0});
    begin(&row, out, format, "perftape.c2c-offsets/1");
    PT_EACH (line, &result->lines) {
        for (size_t i = 0; i < line->offsets.len && !error; i++) {
            put_offset(&row, line, &line->offsets.at[i]);
            error = send(&row);
        }
    }
    return end(&row, error);
}

static void put_total(struct row *row, const struct c2c_part *part, int field, bool split)
{
    put(row, "name", value_text(pt_c2c_name(field)));
    put(row, "value", value_count(part->stats.of[field]));
    if (split) {
        put(row, "scope", value_text(part->scope));
        put_window(row, &part->window);
        put_time(row, &part->window);
    }
}

struct pt_error *c2c_show_stats(const struct c2c_result *result, bool split, struct out *out,
                                enum out_format format)
{
    const struct c2c_part whole = {.stats = result->totals};
    struct row row = {0};
    struct pt_error *error = NULL;
    put_total(&row, &whole, 0, split);
    begin(&row, out, format, "perftape.c2c-stats/1");
    for (size_t i = 0; i < (split ? result->parts.len : 1); i++) {
        for (int field = 0; field < PT_C2C_FIELDS && !error; field++) {
            put_total(&row, split ? &result->parts.at[i] : &whole, field, split);
            error = send(&row);
        }
    }
    return end(&row, error);
}
