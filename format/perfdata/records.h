/*
 * Splits the data of a perf.data file into records, each with a type and a size. The compressed
 * records of perf record -z are unpacked, and the caller gets the records inside them. Only a
 * record's size says where the next one starts, so nothing after a corrupt size can be read.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/cursor.h"
#include "lib/base/input.h"

#include <zstd.h>

/* Those that perf adds to the kernel's. */
enum pt_perf_record_type {
    PT_PERF_ATTR = 64,
    PT_PERF_TRACING_DATA = 66,
    PT_PERF_BUILD_ID = 67,
    PT_PERF_ROUND = 68,
    PT_PERF_TRACE_INFO = 70,
    PT_PERF_TRACE = 71,
    PT_PERF_THREAD_MAP = 73,
    PT_PERF_CPU_MAP = 74,
    PT_PERF_STAT_CONFIG = 75,
    PT_PERF_STAT = 76,
    PT_PERF_STAT_ROUND = 77,
    PT_PERF_EVENT_UPDATE = 78,
    PT_PERF_FEATURE = 80,
    PT_PERF_COMPRESSED = 81,
    PT_PERF_COMPRESSED_ALIGNED = 83,
};

/* Borrowed until the next one. */
struct pt_perf_record {
    uint32_t type;
    uint16_t misc;
    struct pt_cursor whole, body; /* with and without the header */
};

enum pt_perf_ending {
    PT_PERF_GOING_ON,
    PT_PERF_COMPLETE,
    PT_PERF_CUT_SHORT,
    PT_PERF_BROKEN, /* records carry no mark by which the next could be found */
};

/* Set the first two, and zero the rest. The input must be at the first record. */
struct pt_perf_records {
    struct pt_input *input;
    uint64_t end; /* an offset, or UINT64_MAX for the end of the input */
    enum pt_perf_ending ending;

    uint64_t used; /* of the input, by the last record */
    ZSTD_DCtx *zstd;
    ZSTD_inBuffer packed;
    bool draining; /* zstd may hold more */
    struct pt_buf plain;
    size_t plain_used;
};

void pt_perf_records_deinit(struct pt_perf_records *records);
/* Gives a record, or sets `ending`. */
struct pt_error *pt_perf_records_next(struct pt_perf_records *records,
                                      struct pt_perf_record *record);
/* Takes one from `in`. False, with `in` untouched, unless it is whole and its size makes sense. */
bool pt_perf_record_take(struct pt_cursor *in, struct pt_perf_record *record);
/* A field of `size` bytes that holds a C string; "" and a failed cursor if it does not. */
const char *pt_perf_text(struct pt_cursor *in, uint64_t size);
