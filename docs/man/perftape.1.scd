perftape(1)

# NAME

perftape - a flight recorder for Linux performance counters

# SYNOPSIS

*perftape* _COMMAND_ [_OPTIONS_]++
*perftape* *--help* | *--version*

# DESCRIPTION

*perftape* writes periodic snapshots of perf_event counters to a compact,
crash-safe file, and replays it on any machine.

The default file is _perf.ptape_; *-* is standard input or output. Wherever a
command reads a file it takes a recording, a perf.data, or saved output of
*perf stat* or *simpleperf stat*, and recognises which by its content. The output
may stand amid other text, as in a log or a mail. Results go to standard output,
and warnings to standard error.

# COMMANDS

*perftape-stat*(1)
	Count and print, as *perf stat* does.

*perftape-record*(1)
	Count, and write a recording.

*perftape-report*(1)
	Replay: totals, intervals, metrics.

*perftape-explain*(1)
	When something happened, what changed, and who did it.

*perftape-diff*(1)
	Compare two recordings; gate a CI job.

*perftape-bench*(1)
	Run commands in turn until the comparison is sure.

*perftape-history*(1)
	Many recordings: the trend, and the first bad one.

*perftape-c2c*(1)
	Memory accesses by cache line.

*perftape-info*(1)
	What was recorded, where, and how it ended.

*perftape-verify*(1)
	Check every byte.

*perftape-convert*(1)
	Import, cut, thin, redact, join.

*perftape-export*(1)
	Write for Perfetto or Prometheus.

*perftape-mark*(1)
	From inside a recorded command: start a phase.

*perftape-list*(1)
	The events and metrics that can be asked for.

*perftape-check*(1)
	Whether this machine's counters can be trusted.

# EXIT STATUS

*0*
	Done. An unfinished recording is read up to its last whole block, with a
	warning.

*1*
	A gate failed, *verify* found a file damaged or unfinished, or
	*check* found a wrong count.

*2*
	Wrong usage, or input that cannot be read at all.

*3*
	Damaged parts were skipped, or a gate could not be judged.

*record* passes on its command's status instead.

# ENVIRONMENT

*NO_COLOR*
	If not empty, text has no colour.

*PERFTAPE_METRICS*
	Files of vendors' events and metrics, separated by colons. *record -e*, *-M*,
	*--metric* and *list* use them if *--metrics-file* is not given.

# SEE ALSO

*libperftape*(3), *perf-stat*(1), *perf_event_open*(2), and the manual in
_share/doc/perftape_.
