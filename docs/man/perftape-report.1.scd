perftape-report(1)

# NAME

perftape-report - replay recordings: totals, intervals, metrics

# SYNOPSIS

*perftape report* [_OPTIONS_] [_FILE_...]

# DESCRIPTION

Without options it shows one total for each event, and the metrics that the
events allow. Runs on one host are averaged, and hosts are added up. A _FILE_
that is a folder stands for the recordings in it, oldest first.

A series is one event on one CPU, thread or cgroup. What each series counted in a
row's time is scaled by its own enabled and running times; then the series are
added, and metrics are evaluated on the sums. Intervals are never split: each goes
to the window that holds its midpoint. A level (a gauge, such as cache occupancy)
shows its value at the end of the window.

Every number has a status: *measured*; *scaled*; *idle* (never enabled: the
value is 0); *partial* (some counts are missing); *not-counted* or
*not-supported* (there is no value).

# TIME AND EVENTS

*--intervals*
	A row for each recorded interval.

*-I*, *--interval* _MS_
	Merge the intervals into windows of _MS_. A duration can also have a unit:
	250ms, 2s, 1.5m, 1h, 1d.

*--time* _START_,_END_
	Only this time. Either may be empty. Each is seconds of each run (*90*,
	*1.5m*), a time before the end (*-5m*), or a clock time (*15:55:10*,
	*2026-12-25T15:55:10Z*), which is local unless it has a zone. _END_ can be a
	length (*+30s*). Without a date, the last such time in the input is meant.

*--clock*
	Show the wall clock, and add up a host's runs as one timeline with gaps,
	instead of averaging them. A clock time implies it, and so do files that
	*record --rotate* wrote.

*-e*, *--event* _EVENTS_
	Only these events. Globs and aliases work.

*--context*
	Also the rows of kind context, such as *host.cpu_busy*, *task.run_wait*,
	*task.rss* and *cgroup.throttled*. *-e* and formulas can name them too.
	Text sums the context up in a few lines without this option.

*-C*, *--cpu* _CPUS_
	Only these CPUs, such as 0,4-7.

# SCOPE

*-A*, *--no-aggr*, *--per-core*, *--per-cluster*, *--per-die*, *--per-socket*, *--per-node*
	Rows for each CPU, core, cluster, die, socket or NUMA node.

*--per-cache*[=_LEVEL_]
	Rows for each cache of the last level, or of _LEVEL_, from *L1* to *L4*.

*--per-thread*, *--per-cgroup*, *--per-host*
	Rows for each thread, cgroup or host.

*--per-process*, *--per-comm*
	Rows for each process, or for all processes of each name. The recording
	must have been made with *--per-process* or *--per-thread*.

*--sort* _NAME_
	The scopes with most of this event, metric or figure of the context first.
	A scope without a value comes last.

*--top* _N_
	Only the first _N_ scopes, and the sum of the rest as *(others)*. Without
	*--sort* they are ranked by CPU time, or else by the first event. Each
	window, phase or run is ranked by itself. Text is laid out as by *--wide*.

*--per-run*
	Rows for each run, instead of their mean.

*--per-phase*
	Rows for each phase that *perftape-mark*(1) started.

*--no-scale*
	No correction for multiplexing.

# METRICS

*-M*, *--metrics* _NAMES_
	These metrics or groups.

*--metric* _NAME_=_EXPR_
	A formula of your own. It may be repeated.

*--metrics-file* _PATH_
	The output of *perf list -j*, a vendor's metric file, or a folder with a
	_mapfile.csv_.

# OUTPUT AND INPUT

*--format* _FORMAT_
	*text*, *csv*, *json*, *markdown* or *html*.

*-o*, *--output* _FILE_
	Write here. The file appears whole or not at all.

*--wide*
	Text or CSV with a line for each window and scope, and a column for each
	event and metric.

*-x*, *--field-separator* _SEP_; *-j*, *--json-output*
	The layouts of *perf stat -x* and *-j*.

*--follow*
	Show intervals as the file grows, until the recording ends. From a rotated
	file it goes on to the later ones; the name that *record -o* had stands for
	them all. A pipe needs no *--follow*: its rows appear as they arrive, and
	after Ctrl-C it is read to its end, or until a second Ctrl-C or 5 seconds
	of silence.

*-i*, *--input* _FILE_
	The same as _FILE_.

*--decimal-mark* _MARK_
	*point* or *comma*, where *perf stat* output is ambiguous.

# EXAMPLES

```
perftape report -I 1000 --per-socket -e cycles,instructions
perftape report --time 10,20 --format csv -o spike.csv
perftape report --time 15:55,16:00 -I 10s --wide hours
```

# SEE ALSO

*perftape*(1) for the exit statuses, *perftape-record*(1), *perftape-diff*(1)
