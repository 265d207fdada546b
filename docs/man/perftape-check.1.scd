perftape-check(1)

# NAME

perftape-check - find out whether this machine's counters can be trusted

# SYNOPSIS

*perftape check* [_OPTIONS_]

# DESCRIPTION

Records small workloads whose counts are known, and compares. It tries page
faults, clocks and threads; and on each type of core, instructions, branches,
cycles, the number of free counters, and multiplexing. It also shows what you
may count, and what makes a benchmark noisy here: the governor, turbo, SMT,
steal and load.

It takes a few seconds, and needs no privileges. It changes no setting, and
writes no file unless *-o* asks for one. The output names the CPU, the kernel
and the hypervisor, but no host or user.

Each row has a *name*, a *result*, what was *expected*, what it *got*, and
*advice* if there is something to do. The results are:

*ok*
	As it should be.

*warning*
	Something limits or disturbs counting.

*wrong*
	A count was not what the workload did, in three tries.

*unavailable*
	It cannot be tried here. *got* says why.

# OPTIONS

*--format* text|csv|json|markdown
	The default is text. Markdown is ready to paste into a bug report.

*-o*, *--output* _OUT_
	Write here instead of to standard output.

# EXIT STATUS

0 if no row is *wrong*, even if nothing could be counted; 1 if one is; 2 for
wrong usage, or if the recorder cannot be run.

# EXAMPLES

```
perftape check
perftape check --format markdown -o check.md
```

# SEE ALSO

*perftape*(1), *perftape-record*(1), *perftape-list*(1)
