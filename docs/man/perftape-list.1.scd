perftape-list(1)

# NAME

perftape-list - show the events and metrics that can be asked for

# SYNOPSIS

*perftape list* [*events*] [_OPTIONS_] [_PATTERN_...]

*perftape list metrics* [_OPTIONS_] [_FILE_] [_PATTERN_...]

# DESCRIPTION

Lists the events that *perftape record -e* can count on this machine. Generic
hardware and cache events are listed only if the kernel takes them. The
instances of an uncore PMU are listed once. Tracepoints need access to tracefs,
and vendors' names need a hardware PMU and either *--metrics-file* or libpfm4.

A _PATTERN_ is part of a name or an alias, or a glob for all of it, in any
letter case; or a kind: *hardware* (*hw*), *cache*, *software* (*sw*), *tool*,
*pmu*, *vendor* or *tracepoint*. An event is listed if any pattern matches.

The columns are *name*, *kind*, *alias*, *unit* and *description*.

*perftape list metrics* lists what *-M* takes. With a _FILE_ it says which
metrics its events allow, and what the others are missing.

# OPTIONS

*--format* text|csv|json|markdown|html
	The default is text.

*-o*, *--output* _FILE_
	Write there instead of to standard output.

*--metrics-file* _PATH_
	Also the events or metrics in the output of *perf list -j*, or in a vendor's
	file or folder. The default is *PERFTAPE_METRICS*.

*-i*, *--input* _FILE_
	With *metrics*: the same as _FILE_.

*--decimal-mark* point|comma
	With *metrics*: how numbers are written, where _FILE_ is ambiguous perf stat
	output.

# EXIT STATUS

0, even if nothing matches; 2 for wrong usage, or a _FILE_ that cannot be read.

# EXAMPLES

```
perftape list fault
perftape list 'sched:*' --format csv
perftape list metrics perf.ptape
```

# SEE ALSO

*perftape*(1), *perftape-record*(1), *perf_event_open*(2)
