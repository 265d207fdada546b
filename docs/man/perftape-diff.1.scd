perftape-diff(1)

# NAME

perftape-diff - compare two recordings, and gate a job on the result

# SYNOPSIS

*perftape diff* [_OPTIONS_] _BASE_ _NEW_

*perftape diff* [_OPTIONS_] *--base-time* _START_,_END_ *--new-time* _START_,_END_
_FILE_

*perftape diff* [_OPTIONS_] *--base-run* _N_ *--new-run* _N_ _FILE_

*perftape diff* [_OPTIONS_] _BENCHMARK_

# DESCRIPTION

Shows events, metrics, elapsed time, CPU time and peak memory side by side, with
the change, its 95% confidence interval and a verdict. Either side can be a
recording, a perf.data or saved perf stat output; *-* is standard input.

Noise is estimated from the variation between runs, so record with *-r*. The
verdict is *up* or *down* (Welch's test, with Holm's correction for the number of
rows), *within-noise*, *untested* (a single run, or counts that are incomplete) or
*missing*.

It also shows what differs between the machines and commands, splits a change
in CPU time by factor, thread, CPU and phase, and compares the contended
variables and functions of recordings with memory samples.

Given only a file that *perftape-bench*(1) saved, it compares the cases again, with
the saved formulas and gates. *--fail-on* replaces those gates, and is strict. Two
such files are compared case by case.

# OPTIONS

*--fail-on* _NAME_=+_N_%, *--fail-on* _NAME_=-_N_%
	Forbid a rise, or a fall, of more than _N_ percent. Can be repeated.

*--strict*
	A gate passes only if the whole interval is within the limit, every run
	succeeded and each side is one build; otherwise the status is 3. Single
	runs have no interval, and cannot pass. A gate that fails still gives 1.

*--rates*
	Compare rates per second. A single run gets a within-run interval, which
	allows for correlation between neighbouring intervals.

*--base-time* _START_,_END_, *--new-time* _START_,_END_
	Like *--time*, for one side.

*--base-run* _N_[-_M_], *--new-run* _N_[-_M_]
	Only these runs of that side's file, numbered as by *report --per-run*. A
	summary of *perf stat -r* is one run.

*--sort* _NAME_, *--top* _N_
	Rank the scopes by the size of their change in _NAME_, or in CPU time; show
	the first _N_, and the rest as *(others)*. Gates judge every scope, also the
	hidden ones.

*--summary-runs* _N_
	The number of runs behind a perf stat summary that does not say. Without
	it, two are assumed.

*--format* text|csv|json|markdown|html, *-o* _FILE_
	How and where to write the result. _FILE_ must not be one of the inputs.
	With *--fail-on*, JSON has the verdicts in a list *gates*.

The options that choose rows, and *--decimal-mark*, are those of
*perftape-report*(1). Threads and processes are matched by name; runs and windows by position.

# EXIT STATUS

*0*
	Done, and every gate passed.

*1*
	A gate failed: the whole interval is beyond the limit or, with a single
	run, the estimate is.

*2*
	Wrong usage, input that cannot be read, or a gate's name that no row has.

*3*
	Damaged input was skipped, or a gate could not be judged: the estimate is
	beyond the limit but the interval is not, a value is missing or incomplete,
	a run was killed by a signal or could not be started, the command's exit
	status differs between runs, or a condition of *--strict* is not met. A run
	that the recorder stopped, for *--timeout* or *stop*, has not failed.

# EXAMPLES

```
perftape record -r 10 -o before.ptape -- ./old
perftape record -r 10 -o after.ptape -- ./new
perftape diff --strict --fail-on task-clock=+5% before.ptape after.ptape
```

# SEE ALSO

*perftape*(1), *perftape-record*(1), *perftape-report*(1), *perftape-c2c*(1)
