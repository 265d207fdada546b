/*
 * Compiles metric definitions into a program (program.h) for one recording's events and machine. A
 * name in a formula becomes another metric, which is compiled in turn, or else an input (inputs.h).
 * A wrong formula or a missing event is not an error here: it gives a step that has no value and
 * says why, so that the other metrics still work.
 */
#pragma once

#include "lib/metric/definitions.h"
#include "lib/metric/literals.h"
#include "lib/metric/match.h"
#include "lib/metric/program.h"

enum {
    PT_MOST_REFERENCES = 64 /* in a chain of metrics that use each other */
};

struct pt_compiler {
    const struct pt_schema *schema;
    /* Set it before anything is recorded: it knows the events that could be. */
    struct pt_vocabulary countable;
    struct pt_definitions definitions;
    struct pt_matcher matcher;
    struct pt_literals literals;
    struct pt_program program;

    struct pt_keys strings, compiled;
    PT_VEC(struct pt_compiled) terms; /* for each of `compiled` */
    PT_VEC(struct pt_compiled) stack;
    uint32_t depth;
    uint64_t work;
};

/* All is borrowed, but `program` stays valid without it. Deinit even after a failure. */
struct pt_error *pt_compiler_init(struct pt_compiler *compiler,
                                  const struct pt_metric_request *request,
                                  const struct pt_schema *schema, const struct pt_event *events,
                                  size_t event_count);
void pt_compiler_deinit(struct pt_compiler *compiler);

/* A definition that is wrong, or lacks an input, is no error: the term says so. */
struct pt_error *pt_compile(struct pt_compiler *compiler, uint32_t definition,
                            struct pt_variant variant, struct pt_compiled *term);
/* The same for its threshold, which is 0 if it has none. */
struct pt_error *pt_compile_threshold(struct pt_compiler *compiler, uint32_t definition,
                                      struct pt_variant variant, struct pt_compiled *term);
/* Appends the events that the term reads and those it lacks, or only those that cannot count. */
struct pt_error *pt_compiler_inputs(struct pt_compiler *compiler, const struct pt_compiled *term,
                                    bool only_missing, pt_strings *names);
/* A string that lasts as long as the compiler. */
struct pt_error *pt_compiler_text(struct pt_compiler *compiler, const char **text,
                                  const char *format, ...) PT_PRINTF(3);
/* Counts work against a limit, so that no file can make compiling take long. */
struct pt_error *pt_compiler_spend(struct pt_compiler *compiler, uint64_t work);
