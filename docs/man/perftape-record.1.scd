perftape-record(1)

# NAME

perftape-record - count events, and write a recording

# SYNOPSIS

*perftape record* [_OPTIONS_] [--] [_COMMAND_...]

*perftape-record* [_OPTIONS_] [--] [_COMMAND_...]

# DESCRIPTION

Counts performance events of a command and all that it starts, or of CPUs,
processes or cgroups, and writes a snapshot of every counter each period.
With no command and no target, it counts all CPUs until it is interrupted.

INT, TERM, HUP and QUIT are passed on to the command, and the file is finished
when that exits. Killing the recorder loses at most the last second, or one
period.

# EVENTS

*-e*, *--event* _EVENTS_
	What to count, in the syntax of perf: see *perftape-list*(1). The default
	is perf's.

*--filter* _FILTER_
	Count only the hits that match, such as 'fd == 1', of the tracepoints in the
	*-e* before it. The filter becomes part of their names.

*-d*, *--detailed*
	Add cache events. *-dd* and *-ddd* add more.

*-M*, *--metrics* _NAMES_
	Count what these metrics or groups need, and store their definitions.

*--metrics-file* _PATH_
	Events and metrics for *-e* and *-M*: the output of *perf list -j*, or a
	vendor's file or folder. The default is *PERFTAPE_METRICS*.

*--metric-no-group*, *--metric-no-threshold*
	Let a metric's events take turns; leave out those that only thresholds need.

*--topdown*, *--td-level* _N_
	Count for *-M TopdownL1*, or for level _N_, without thresholds.

*--cputype* _TYPE_
	On a hybrid CPU, count on one type of core, such as core or atom.

*--all-user*, *--all-kernel*
	Add the modifier *u* or *k* to the events that have no *u*, *k* or *h*.

*-n*, *--null*
	Count nothing but time.

*--no-context*
	Leave out the context: the figures of the machine, the tasks and their
	cgroup that are otherwise read from /proc beside the counters.

*--mem*, *--ldlat* _N_
	Also sample memory accesses, for *perftape-c2c*(1); loads of at least _N_
	cycles.

*--mem-event* _EVENT_, *--mem-period* _N_
	Sample the data addresses of this event instead; one in every _N_.

# TARGETS

*-a*, *--all-cpus*
	Every CPU.

*-C*, *--cpu* _CPUS_
	These CPUs, such as 0,2-5.

*-p*, *--pid* _PIDS_, *-t*, *--tid* _TIDS_
	Running processes or threads. Without a command, recording ends when they
	do.

*--children*
	With *-p*: also the descendants that exist already.

*-G*, *--cgroup* _CGROUPS_
	Every event in each of these cgroups. A name can be a glob.

*--for-each-cgroup* _REGEX_
	The same, by names or basic regular expressions, separated by commas.

*-i*, *--no-inherit*
	Leave out new threads and children.

*--per-thread*
	A series for each thread, including those born later.

*--per-process*
	A series for each process, with any target. With *-a*, *-C* or *-G* the
	counts are exact even for the shortest-lived, and each context switch takes
	a little longer.

# TIME AND RUNS

*-I*, *--interval* _MS_
	The time between snapshots: at least 1, and 100 by default. This and the next
	two can also have a unit: 250ms, 2s, 5m, 1h.

*-D*, *--delay* _MS_
	Start counting late. -1 waits for *--control*.

*--timeout* _MS_
	Stop after counting for this long, and send the command TERM.

*--interval-count* _N_
	Stop counting after _N_ periods. A command is left to finish.

*--control* fifo:_CTL_[,_ACK_], *--control* fd:_CTL_[,_ACK_]
	Take the control commands *enable*, *disable*, *snapshot*, *ping*, *stop* and
	*mark* _NAME_, one on a line, and acknowledge each as perf does.

*-r*, *--repeat* _N_
	Record _N_ runs of the command; 0 repeats until interrupted.

*--warmup* _N_
	First make _N_ runs that are not recorded.

*--pre* _COMMAND_, *--post* _COMMAND_
	Shell commands to run before and after each run.

*-S*, *--sync*
	Sync the disks before each run.

# OUTPUT

*-o*, *--output* _FILE_
	The default is perf.ptape. An existing file becomes _FILE_.old. With *-*,
	the recording goes to standard output, and the command's output to standard
	error. If the file is moved, removed or replaced while recording, the data
	is kept, and a warning says where. If it is truncated, the status is 125.

*--append*
	Add runs to the recording instead.

*--rotate* _DURATION_
	Start a new _FILE_.YYYYMMDD-HHMMSS.mmm (UTC) this often: 30s, 10m, 1h, 1d.

*--keep* _N_
	Remove all but the newest _N_ of those files, whichever recorder wrote them,
	and the temporary files of dead recorders. A file that is being written stays.

*--note* _KEY_=_VALUE_
	Store a fact of your own.

*--redact*, *--redact-keep* _WHAT_
	Leave out private details, as *perftape-convert*(1) does.

*-q*, *--quiet*
	No status line or summary.

*--version*
	Print the version.

Options of *perf stat* that choose a layout, such as *-A* and *-x*, are accepted,
but apply when reporting: the recorder prints the *perftape report* command to use.

# EXIT STATUS

The command's own, or 128 plus its signal; of several runs, the first that is
not 0. 125 if the recorder fails, 126 if the command cannot be run, and 127 if
it is not found.

# EXAMPLES

```
perftape record -- make -j8
perftape record -r 10 --warmup 2 -o new.ptape -- ./benchmark
perftape record -a -I 1000 --rotate 1h --keep 24 -o host.ptape
```

# SEE ALSO

*perftape*(1), *perftape-mark*(1), *perftape-report*(1), *perf_event_open*(2)
