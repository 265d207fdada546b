perftape-stat(1)

# NAME

perftape-stat - count events and print them, as perf stat does

# SYNOPSIS

*perftape stat* [_OPTIONS_] [*--*] [_COMMAND_...]

# DESCRIPTION

Counts events for a command, or without one until it is interrupted, and prints
them to standard error in the layouts of *perf stat*. Where perf's versions
disagree, it follows 6.12. It leaves no file unless an option names one.

A count that lacks a part ends in *(partial)*. With *-x* and *-j* that word
follows the metric's unit.

The options that choose events, targets, time and runs are those of
*perftape-record*(1). The scopes, such as *-A*, *--per-socket* and
*--per-thread*, are those of *perftape-report*(1).

# PRINTING

*-x*, *--field-separator* _SEP_
	Columns between separators.

*-j*, *--json-output*
	A JSON object on each line.

*-I*, *--interval-print* _MS_
	Print the counts of each interval as it ends.

*--interval-clear*
	Clear the screen before each interval.

*--summary*
	With *-I*, print each run's totals too.

*--no-csv-summary*
	With *-x*, leave out the column that says _summary_.

*--table*
	With *-r*, print the elapsed time of each run.

*--metric* _NAME_=_EXPR_
	Also print a formula of your own.

*--context*
	Also print the context: the figures of the machine, the tasks and their
	cgroup from /proc. It is recorded only with this option, with *--save*, or
	if a formula names a part of it.

*--metric-only*, *--no-metric-only*
	No counts, and a column for each metric. *--topdown* implies the first,
	unless you give the second.

*-B*, *--big-num*, *--no-big-num*
	Group the digits in text as the locale does, which is the default; or never.

*--no-merge*
	A row for each type of core and each unit of an uncore PMU, and no total.

*--hybrid-merge*
	Only the total over the types of core.

*-v*, *--verbose*
	Also print each event's count, time enabled and time running before scaling,
	and every warning.

*-q*, *--quiet*
	Print no counts.

# OUTPUT

*-o*, *--output* _FILE_
	Print here instead of to standard error. It must not be a recording.

*--append*
	Add to that file.

*--log-fd* _FD_
	Print to this file descriptor.

*--save* _FILE_
	Also keep the recording, as *perftape record -o* _FILE_ would.

# SIGNALS

INT, TERM, QUIT and HUP go to the command, and the totals are printed when it
has ended. Without a command they end the counting.

# EXIT STATUS

The command's, or 128 plus the number of the signal that ended it; 0 without a
command. 125 if perftape fails or is used wrongly, 126 if the command cannot be
run, and 127 if it is not found.

# EXAMPLES

```
perftape stat make -j8
perftape stat -r 10 -e task-clock,page-faults ./new
perftape stat -I 1s -x, -o counts.csv make
perftape stat --save build.ptape make -j8
```

# SEE ALSO

*perftape*(1), *perftape-record*(1), *perftape-report*(1), *perf-stat*(1)
