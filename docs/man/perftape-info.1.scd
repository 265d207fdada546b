perftape-info(1)

# NAME

perftape-info - show what was recorded, where, and how it ended

# SYNOPSIS

*perftape info* [_OPTIONS_] [_FILE_...]

# DESCRIPTION

Lists every name and fact in a file, with its size and health, as rows of *name*
and *value*. A _FILE_ is a recording, a perf.data or saved perf stat output. The
default is _perf.ptape_, and *-* is standard input. Several files are described
as one.

*format*, *size_bytes*, *finished*, *damaged*, *runs* and *snapshots* are about
the whole file. The other rows, such as *hostname*, *command*, *build_id* and
*exit_status*, are about its first run, and are left out if unknown. What differs
in a later run follows as *run2.*_NAME_.

For odd numbers, look at *governor*, *smt*, *virtualisation*, *nmi_watchdog*,
*perf_event_paranoid*, *transparent_huge_pages*, *mitigations*, *cpu_limit*,
*memory_limit_bytes*, *missed_ticks* and *recorder_cpu_pct*.

# OPTIONS

*--time* _START_,_END_
	Describe only this time, which is given as in *perftape-report*(1).

*--clock*
	Add each run's *start_time* and *end_time*, in UTC. Text has them for rotated
	files anyway.

*--format* text|csv|json|markdown|html
	The default is text. Markdown is ready to paste into a bug report.

*-o*, *--output* _OUT_
	Write here instead of to standard output.

*-i*, *--input* _FILE_
	The same as _FILE_. A folder stands for the recordings in it.

*--decimal-mark* point|comma
	How numbers are written, where perf stat output is ambiguous.

# EXIT STATUS

0 when done, even for an unfinished file; 2 for wrong usage or input that cannot
be read; 3 if damaged parts were skipped.

# EXAMPLES

```
perftape info
perftape info --format markdown bug.ptape
```

# SEE ALSO

*perftape*(1), *perftape-convert*(1), *perftape-verify*(1)
