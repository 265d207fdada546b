perftape-history(1)

# NAME

perftape-history - the trend of many recordings, and a gate on the newest

# SYNOPSIS

*perftape history* [_OPTIONS_] _FILE_...

# DESCRIPTION

Shows the rows of *perftape-diff*(1) over many points, such as one for each
commit. A point is one recording, perf.data or saved perf stat output, in the
order given. A folder stands for its recordings, oldest first.

The first point of a new level has the verdict *up* or *down*, and a point that
stands alone is an *outlier*. It takes five points to find either. A point that
is unreadable or incomplete, or whose command crashed, has no value.

Points are compared only with those of the same CPU model, architecture, kernel
and number of CPUs. A change in those is shown as a change of machine.

# OPTIONS

*--by* _KEY_
	A point is all the runs that were recorded with one value of *--note*
	_KEY_=_VALUE_.

*--fail-on* _NAME_=+_N_%, *--fail-on* _NAME_=-_N_%
	Forbid the newest point to be more than _N_ percent above, or below, the
	level before it. The noise is that between the earlier points. Can be
	repeated.

*--strict*
	A gate passes only if the newest point is within the limit by more than the
	noise, its runs are of one build, and the command succeeded; otherwise the
	status is 3.

*--format* text|csv|json|markdown|html, *-o* _FILE_
	How and where to write the result. With *--fail-on*, JSON has the verdicts
	in a list *gates*.

The options that choose rows, and *--decimal-mark*, are those of
*perftape-report*(1). *-I*, *--intervals*, *--per-run*, *--clock*, *--sort* and *--top* do not
apply, and *--time* takes only seconds from the start of each run.

# EXIT STATUS

*0*
	Done. In every gate, the newest point is within the limit or the noise.

*1*
	A gate failed: the newest point is beyond the limit by more than the noise.

*2*
	Wrong usage, no input that can be read, or a gate's name that no row has.

*3*
	A gate could not be judged: the newest point has no value, fewer than five
	earlier points on its machine have one, or it has moved and may be on either
	side of the limit. Without a gate: some file was damaged or unreadable.

# EXAMPLES

```
perftape history results
perftape history --by commit --fail-on task-clock=+5% results
```

# SEE ALSO

*perftape*(1), *perftape-diff*(1), *perftape-bench*(1), *perftape-record*(1)
