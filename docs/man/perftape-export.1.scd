perftape-export(1)

# NAME

perftape-export - write counts over time for Perfetto or Prometheus

# SYNOPSIS

*perftape export* *--format* perfetto|openmetrics [_OPTIONS_] [_FILE_...] [*-o* _OUT_]

# DESCRIPTION

Writes the rows of *perftape report --intervals* for another program. A _FILE_ is
a recording, a perf.data or saved perf stat output. The default is _perf.ptape_,
and *-* is standard input. A value that was not counted is left out, never
written as 0.

# OPTIONS

*--format perfetto*
	Trace Event JSON. Each run is a process, with a counter track for each
	event and metric, and slices for phases and for incomplete stretches.

*--format openmetrics*
	OpenMetrics text with wall-clock time stamps, for *promtool tsdb
	create-blocks-from openmetrics*. Events are the counter
	*perftape_event_total*, their totals the gauge *perftape_run_value*, and
	metrics the gauge *perftape_metric*. The host, run and scope are labels.

*-o*, *--output* _OUT_
	Write here instead of to standard output. The file appears whole or not
	at all.

The options that choose rows, and *--decimal-mark*, are those of
*perftape-report*(1). Without a scope such as *-A*, *--per-thread* or
*--per-cgroup*, each run's counters are added up. *--top* chooses the scopes
once, by their totals in each run.

# EXIT STATUS

0 when done, 2 for wrong usage or input that cannot be read, and 3 if damaged
parts were skipped.

# EXAMPLES

```
perftape export --format perfetto --per-thread -o trace.json
perftape export --format openmetrics -A -I 15000 hosts/*.ptape -o fleet.om
```

# SEE ALSO

*perftape*(1), *perftape-report*(1), *promtool*(1)
