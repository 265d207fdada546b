perftape-convert(1)

# NAME

perftape-convert - import, cut, thin, redact and join recordings

# SYNOPSIS

*perftape convert* [_OPTIONS_] [_FILE_...] *-o* _OUT_

# DESCRIPTION

Writes its inputs as one clean recording. A _FILE_ is a recording, a perf.data or
saved perf stat output. The default is _perf.ptape_, and *-* is standard input.
Give rotated files oldest first. What a damaged or unfinished input lacks stays
marked as missing.

The result reports the same numbers as *--time*, *-I*, *-e* and *-C* give on the
original.

# OPTIONS

*-o*, *--output* _OUT_
	The recording to write, with mode 0600. It appears whole or not at all, and
	may replace an input. *-* is standard output, unless that is a terminal.

*--time* _START_,_END_
	Keep these seconds of each run, or a time of day as in *perftape-report*(1).
	Either may be empty. A range with nothing in it is an error. Threads and
	processes that did not exist in it are left out.

*--clock*
	The windows of *-I* begin at round times, and *--time -5m* counts from the
	end of the last run.

*-I*, *--interval* _MS_
	Merge the intervals into windows of _MS_. A window is split where its phase
	changes, and around a pause or a gap.

*--intervals*
	Keep each recorded interval. This is the default.

*-e*, *--event* _EVENTS_
	Keep these events. Globs work.

*--context*
	With *-e*: keep all the context too. Without *-e* it is always kept.

*-C*, *--cpu* _CPUS_
	Keep the counts and memory samples of these CPUs.

*--redact*
	Replace the host name, the command, paths, and the names of threads,
	cgroups, phases, breakpoints and probes with aliases. Shuffle addresses,
	keeping their offsets in a cache line. Remove notes, symbols and build ids.
	Counts, topology, the CPU model and the kernel version stay, as do event
	and metric names that are plain words, and the kind of target.

*--redact-keep* _WHAT_
	Redact, but keep these, separated by commas: the names of *phases*,
	*processes* or *threads*, or a note, as *note.*_KEY_.

*-i*, *--input* _FILE_
	The same as _FILE_. A folder stands for the recordings in it.

*--decimal-mark* point|comma
	How numbers are written, where perf stat output is ambiguous.

*-q*, *--quiet*
	No progress bar. There is one only on a terminal.

# FILES

_$XDG_STATE_HOME/perftape/redact.key_
	The secret behind the aliases, made on first use; by default under
	_~/.local/state_. One key always gives a name the same alias.

# EXIT STATUS

0 when done. 2 for wrong usage or input that cannot be read, and no file is
written. 3 if damaged parts were skipped, and the file is written.

# EXAMPLES

```
perftape convert perf.data -o perf.ptape
perftape convert --time 120,180 --redact prod.ptape -o bug.ptape
perftape convert -I 60000 week.ptape -o week.ptape
```

# SEE ALSO

*perftape*(1), *perftape-info*(1), *perftape-report*(1)
