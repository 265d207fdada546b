/*
 * Facts are named values about a run or its machine, such as the host name or the exit status. This
 * has their names, and reads and sets them in a schema. A fact that is unknown is left out. Numbers
 * are decimal integers.
 */
#pragma once

#include "lib/model/schema.h"

/* The machine. */
#define PT_FACT_HOSTNAME "hostname"
#define PT_FACT_KERNEL "kernel"
#define PT_FACT_ARCH "arch"
#define PT_FACT_CPU_MODEL "cpu_model"
#define PT_FACT_CPU_ID "cpu_id" /* as mapfile.csv has it: GenuineIntel-6-8F-8, or an Arm MIDR */
#define PT_FACT_CPUS_ONLINE "cpus_online"   /* how many */
#define PT_FACT_CPUS_PRESENT "cpus_present" /* how many */
#define PT_FACT_TSC_HZ "tsc_hz"
#define PT_FACT_SLOTS "slots"       /* Arm's issue slots per cycle */
#define PT_FACT_HAS_PMEM "has_pmem" /* 0 or 1 */
#define PT_FACT_GOVERNOR "governor"
#define PT_FACT_SMT "smt"                       /* on or off */
#define PT_FACT_VIRTUALISATION "virtualisation" /* none, or what is known of the hypervisor */
#define PT_FACT_NMI_WATCHDOG "nmi_watchdog"     /* on or off */
#define PT_FACT_PARANOID "perf_event_paranoid"
#define PT_FACT_MEMORY_KIB "memory_kib"
#define PT_FACT_TRANSPARENT_HUGE_PAGES "transparent_huge_pages" /* always, madvise or never */
#define PT_FACT_HUGE_PAGES_KIB "huge_pages_kib"                 /* set aside for hugetlbfs */
#define PT_FACT_MITIGATIONS "mitigations" /* of the flaws that the CPU has: "NAME (STATE), ..." */
#define PT_FACT_KERNEL_COMMAND_LINE "kernel_command_line"
#define PT_FACT_DISTRIBUTION "distribution"

/* The tightest limits on the cgroup of the context, if it has any. */
#define PT_FACT_CPU_LIMIT "cpu_limit" /* in CPUs, such as 0.5 */
#define PT_FACT_MEMORY_LIMIT "memory_limit_bytes"

/* What was recorded, and by what. */
#define PT_FACT_COMMAND "command"   /* quoted as for a shell */
#define PT_FACT_PROGRAM "program"   /* its path */
#define PT_FACT_BUILD_ID "build_id" /* in hex */
#define PT_FACT_TARGET "target"     /* in words: "command", "all CPUs", "pid 12" */
#define PT_FACT_RECORDER "recorder" /* "perftape 1.0.0", "perf 6.1" */
#define PT_FACT_RECORDER_COMMAND "recorder_command"
#define PT_FACT_IMPORTED_FROM "imported_from" /* "perf.data", "perf stat output" */
#define PT_FACT_REDACTED "redacted"           /* yes */
#define PT_FACT_CUT "cut"                     /* "10,20": only these seconds were kept */
#define PT_FACT_NOTE "note."                  /* followed by the user's key */

/* A run of one of several cases, which are compared and never averaged: see docs/format.md. */
#define PT_FACT_CASE "case"                     /* its name */
#define PT_FACT_CASE_NUMBER "case_number"       /* from 1, which is the base */
#define PT_FACT_ROUND "round"                   /* from 1 */
#define PT_FACT_PLANNED_ROUNDS "planned_rounds" /* 0 if the results decided when to stop */
#define PT_FACT_GATES "gates"                   /* as after --fail-on, a line each */
#define PT_FACT_FORMULAS "formulas"             /* as after --metric, a line each */
#define PT_FACT_IGNORE_FAILURE "ignore_failure" /* 1 */

/* How the run ended: only in its last segment. */
#define PT_FACT_EXIT_STATUS "exit_status"
#define PT_FACT_STOPPED_BY "stopped_by"   /* "timeout" or "control": the recorder sent it TERM */
#define PT_FACT_INTERRUPTED "interrupted" /* 1: a run of -r, after the first, was cut short */
#define PT_FACT_USER_NS "user_time_ns"
#define PT_FACT_SYSTEM_NS "system_time_ns"
#define PT_FACT_MAX_RSS_KIB "max_rss_kib"
#define PT_FACT_ELAPSED_SPREAD "elapsed_spread_ppm" /* in a mean: standard error over mean */

/* How well the recorder kept up, in this segment. */
#define PT_FACT_MISSED_TICKS "missed_ticks"
#define PT_FACT_SAMPLED_TICKS "sampled_ticks" /* that the kernel took, if any */
#define PT_FACT_RECORDER_CPU_NS "recorder_cpu_ns"
#define PT_FACT_READ_SKEW_NS                                                                       \
    "read_skew_ns" /* the mean time from a snapshot's first read to its last */

/* These are about one segment, and a run has their sum. */
#define PT_SUMMED_FACTS 3
extern const char *const pt_summed_facts[PT_SUMMED_FACTS];
bool pt_fact_is_summed(const char *key);

/* Adds or replaces. */
struct pt_error *pt_fact_set(struct pt_schema *schema, const char *key, const char *value);
struct pt_error *pt_fact_set_number(struct pt_schema *schema, const char *key, uint64_t value);
/* NULL if it is not there. */
const char *pt_fact(const struct pt_schema *schema, const char *key);
bool pt_fact_number(const struct pt_schema *schema, const char *key, uint64_t *value);
