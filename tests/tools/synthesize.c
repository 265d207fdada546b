/*
 * Writes a made-up recording of multiplexed, noisy hardware counters to standard output, in our
 * format or as the perf.data of `perf stat record -a --per-socket` (or -A), with the same counts.
 * It can also print those as `perf stat -x, -A -I` would if they had not been multiplexed.
 *
 * usage: synthesize tape|perf-socket|perf-cpu|perf-text CPUS EVENTS SNAPSHOTS [PERIOD_MS]
 */
#include "format/tape/tape.h"
#include "lib/base/buf.h"
#include "lib/base/output.h"
#include "lib/base/parse.h"
#include "tests/support/check.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <unistd.h>

enum {
    SOCKETS = 2,
    COUNTERS = 8
};

struct machine {
    uint64_t cpus, events, snapshots, period_ns, seed, time_ns;
    PT_VEC(struct pt_reading) readings; /* CPU by CPU */
    PT_VEC(uint8_t) states;
};

/* Between -1 and 1, bell-shaped. */
static double noise(uint64_t *seed)
{
    uint64_t r = random_next(seed);
    return (double)((r & 0xffff) + (r >> 16 & 0xffff) + (r >> 32 & 0xffff) + (r >> 48)) / 0x20000 -
           1;
}

/* Every counter is read on its own, so all three of its numbers have noise of their own. */
static void advance(struct machine *m)
{
    double elapsed = (double)m->period_ns + 50000 * noise(&m->seed);
    m->time_ns += (uint64_t)elapsed;
    for (size_t cpu = 0; cpu < m->cpus; cpu++) {
        double load = 1 + 0.3 * noise(&m->seed);
        for (size_t event = 0; event < m->events; event++) {
            struct pt_reading *reading = &m->readings.at[cpu * m->events + event];
            double enabled = elapsed + 20000 * noise(&m->seed);
            double share = (double)COUNTERS / (double)m->events * (1 + 0.2 * noise(&m->seed));
            share = PT_MIN(share, 1);
            double rate = 3.0 / (double)(1 + event * event) * load * (1 + 0.2 * noise(&m->seed));
            reading->enabled += (uint64_t)enabled;
            reading->running += (uint64_t)(enabled * share);
            reading->value += (uint64_t)(enabled * share * rate);
        }
    }
}

static void name_event(char name[32], size_t event)
{
    snprintf(name, 32, event == 0 ? "cycles" : event == 1 ? "instructions" : "r%zx", 0x100 + event);
}

static struct pt_cpu locate(const struct machine *m, int cpu)
{
    int per_socket = (int)(m->cpus + SOCKETS - 1) / SOCKETS;
    return (struct pt_cpu){cpu,
                           cpu / per_socket,
                           0,
                           cpu % per_socket / 2,
                           cpu / per_socket,
                           PT_ANY,
                           {PT_ANY, PT_ANY, PT_ANY, PT_ANY}};
}

static void write_tape(struct machine *m)
{
    struct pt_schema schema = {.flags = PT_SCHEMA_CPU_WIDE, .period_ns = m->period_ns};
    for (size_t event = 0; event < m->events; event++) {
        char name[32];
        name_event(name, event);
        assert_ok(pt_schema_add_event(&schema, (struct pt_event){.name = name}));
    }
    for (uint32_t cpu = 0; cpu < m->cpus; cpu++) {
        struct pt_place place = PT_PLACE_ANYWHERE;
        place.cpu = (int)cpu;
        assert_ok(pt_schema_set_cpu(&schema, locate(m, place.cpu)));
        assert_ok(pt_schema_add_place(&schema, place));
        for (uint32_t event = 0; event < m->events; event++)
            assert_ok(pt_schema_add_series(&schema, event, cpu));
    }
    struct pt_sink *sink;
    assert_ok(pt_tape_writer_create(STDOUT_FILENO, "standard output", false, &sink));
    assert_ok(sink->put(sink, &(struct pt_record){.kind = PT_RECORD_BEGIN, .schema = &schema}));
    for (size_t i = 0; i < m->snapshots; i++) {
        advance(m);
        struct pt_snapshot snapshot = {m->time_ns,     0,           0, m->readings.len,
                                       m->readings.at, m->states.at};
        assert_ok(sink->put(sink, &(struct pt_record){.kind = PT_RECORD_SNAPSHOT,
                                                      .schema = &schema,
                                                      .snapshot = snapshot}));
    }
    assert_ok(sink->put(sink, &(struct pt_record){.kind = PT_RECORD_END, .schema = &schema}));
    assert_ok(sink->put(sink, &(struct pt_record){0}));
    pt_sink_destroy(sink);
    pt_schema_deinit(&schema);
}

static void write_text(struct machine *m)
{
    for (size_t i = 0; i < m->snapshots; i++) {
        memset(m->readings.at, 0, m->readings.len * sizeof *m->readings.at);
        advance(m);
        for (size_t event = 0; event < m->events; event++) {
            char name[32];
            name_event(name, event);
            for (size_t cpu = 0; cpu < m->cpus; cpu++) {
                struct pt_reading r = m->readings.at[cpu * m->events + event];
                printf("%6" PRIu64 ".%09" PRIu64 ",CPU%zu,%" PRIu64 ",,%s,%" PRIu64 ",100.00,,\n",
                       (uint64_t)(m->time_ns / PT_SECOND), (uint64_t)(m->time_ns % PT_SECOND), cpu,
                       r.value, name, r.enabled);
            }
        }
    }
}

#define WORDS(buf, size, ...)                                                                      \
    put_words(buf, size, (uint64_t[]){__VA_ARGS__}, PT_COUNT(((uint64_t[]){__VA_ARGS__})))

static void put_words(struct pt_buf *buf, size_t size, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        pt_buf_le(buf, words[i], size);
}

/* A record's first word. */
static uint64_t head(uint64_t type, uint64_t size)
{
    return type | size << 48;
}

static void put_string(struct pt_buf *buf, const char *text)
{
    pt_buf_le(buf, 64, 4);
    pt_buf_puts(buf, text);
    pt_buf_repeat(buf, 0, 64 - strlen(text));
}

static void put_stat_records(struct machine *m, bool by_socket, struct pt_buf *data)
{
    enum {
        THREAD_MAP = 73,
        CPU_MAP,
        STAT_CONFIG,
        STAT,
        STAT_ROUND
    };
    WORDS(data, 8, head(THREAD_MAP, 40), 1, -1ULL, 0, 0);
    WORDS(data, 8, head(CPU_MAP, 16), 2 | (m->cpus - 1) << 48);
    WORDS(data, 8, head(STAT_CONFIG, 64), 3, 0, by_socket ? 2 : 0, 1, m->period_ns / PT_MS, 2, 1);
    for (size_t i = 0; i < m->snapshots; i++) {
        advance(m);
        for (size_t event = 0; event < m->events; event++) {
            for (size_t cpu = 0; cpu < m->cpus; cpu++) {
                struct pt_reading r = m->readings.at[cpu * m->events + event];
                WORDS(data, 8, head(STAT, 48), 1 + event * m->cpus + cpu, cpu, r.value, r.enabled,
                      r.running);
            }
        }
        WORDS(data, 8, head(STAT_ROUND, 24), 0, m->time_ns);
    }
}

static void put_topology(const struct machine *m, struct pt_buf *buf)
{
    for (int lists = 0; lists < 2; lists++) {
        pt_buf_le(buf, 1, 4);
        put_string(buf, "0");
    }
    for (int cpu = 0; cpu < (int)m->cpus; cpu++)
        WORDS(buf, 4, locate(m, cpu).core, locate(m, cpu).socket);
    pt_buf_le(buf, 1, 4);
    put_string(buf, "0");
    pt_buf_repeat(buf, 0, 4 * m->cpus);
}

static void write_perf_data(struct machine *m, bool by_socket)
{
    enum {
        HEADER = 104,
        ATTR = PERF_ATTR_SIZE_VER7,
        NRCPUS = 7,
        TOPOLOGY = 13,
        IS_STAT = 19
    };
    struct pt_buf start = {0}, data = {0}, topology = {0};
    put_stat_records(m, by_socket, &data);
    put_topology(m, &topology);
    uint64_t attrs = HEADER + 8 * m->readings.len, records = attrs + m->events * (ATTR + 16);
    pt_buf_puts(&start, "PERFILE2");
    WORDS(&start, 8, HEADER, ATTR + 16, attrs, records - attrs, records, data.len, 0, 0,
          1 << NRCPUS | 1 << TOPOLOGY | 1 << IS_STAT, 0, 0, 0);
    for (size_t id = 1; id <= m->readings.len; id++)
        pt_buf_le(&start, id, 8);
    for (size_t event = 0; event < m->events; event++) {
        const struct perf_event_attr attr = {.type = event < 2 ? PERF_TYPE_HARDWARE : PERF_TYPE_RAW,
                                             .size = ATTR,
                                             .config = event < 2 ? event : 0x100 + event,
                                             .sample_type = PERF_SAMPLE_IDENTIFIER,
                                             .exclude_guest = 1,
                                             .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                            PERF_FORMAT_TOTAL_TIME_RUNNING};
        pt_buf_add(&start, &attr, ATTR);
        WORDS(&start, 8, HEADER + 8 * event * m->cpus, 8 * m->cpus);
    }
    uint64_t features = records + data.len + 48;
    WORDS(&data, 8, features, 8, features + 8, topology.len, features + 8 + topology.len, 0,
          m->cpus | m->cpus << 32);
    struct pt_buf *parts[] = {&start, &data, &topology};
    for (size_t i = 0; i < PT_COUNT(parts); i++) {
        assert_ok(pt_buf_check(parts[i]));
        assert_ok(pt_write_all(STDOUT_FILENO, parts[i]->at, parts[i]->len, "standard output"));
        pt_buf_deinit(parts[i]);
    }
}

int main(int argc, char **argv)
{
    struct machine m = {0};
    uint64_t period_ms = 100;
    if (argc < 5 || (argc > 5 && !pt_parse_u64(argv[5], &period_ms)) ||
        !pt_parse_u64(argv[2], &m.cpus) || !pt_parse_u64(argv[3], &m.events) ||
        !pt_parse_u64(argv[4], &m.snapshots) || !m.cpus || !m.events) {
        fputs("usage: synthesize tape|perf-socket|perf-cpu|perf-text CPUS EVENTS SNAPSHOTS "
              "[PERIOD_MS]\n",
              stderr);
        return 2;
    }
    m.period_ns = period_ms * PT_MS;
    assert_ok(pt_vec_resize(&m.readings, m.cpus * m.events));
    assert_ok(pt_vec_resize(&m.states, m.readings.len));
    memset(m.states.at, PT_LOADED, m.states.len);
    if (!strcmp(argv[1], "tape"))
        write_tape(&m);
    else if (!strcmp(argv[1], "perf-text"))
        write_text(&m);
    else
        write_perf_data(&m, !strcmp(argv[1], "perf-socket"));
    pt_vec_deinit(&m.readings);
    pt_vec_deinit(&m.states);
    return 0;
}
