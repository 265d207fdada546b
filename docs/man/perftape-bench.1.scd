perftape-bench(1)

# NAME

perftape-bench - run commands in turn until the comparison is sure

# SYNOPSIS

*perftape bench* [_OPTIONS_] '_COMMAND_'...

# DESCRIPTION

Each command is a case, and is compared with the first. A round runs every case
once, in a random order, and cases are compared within rounds. It goes on until
the gates are decided or, without one, the times are precise. If a bound comes
first, it says how many more rounds it would take. Its error rate holds although
it looks after every round. Ctrl-C gives the result so far.

A command is split into words as a shell would do it, and its output is hidden.
The result is that of *perftape-diff*(1), with the case and the medians.

# CASES

*-n*, *--command-name* _NAME_
	A name for a case. Give one for each command, in their order.

*-L*, *--parameter-list* _VAR_ _A_,_B_,_C_
	A case for each value, which replaces {_VAR_} in commands and names.
	Several lists give every combination.

*-S*, *--shell* _SHELL_
	Run the commands in a shell, whose start is counted too.

*-s*, *--setup* _COMMAND_, *-c*, *--cleanup* _COMMAND_
	A shell command that runs once for each case, before the first round or
	after the last.

*-p*, *--prepare* _COMMAND_
	A shell command that runs before each run. Give one, or one for each
	command.

*--input* _FILE_
	Standard input for every run. Without it there is none.

*--show-output*
	Let the commands print.

*-i*, *--ignore-failure*
	Go on after a command has failed. No gate can then pass.

# ROUNDS

*-w*, *--warmup* _N_
	First make _N_ rounds that are not kept.

*-r*, *--runs* _N_
	Exactly _N_ rounds.

*-m*, *--min-runs* _N_, *--max-runs* _N_, *--max-time* _DURATION_
	The bounds within which it decides when to stop. The defaults are 10
	rounds, 10,000 rounds, and 10 seconds or with a gate one minute. A bound
	that is given wins over one that is not.

*--fail-on* _NAME_=+_N_%, *--fail-on* _NAME_=-_N_%
	Forbid a rise, or a fall, of more than _N_ percent. Can be repeated. The
	gate is strict: it passes only if the whole interval is within the limit.

# COUNTS AND OUTPUT

*-e*, *--event* _EVENTS_, *-M*, *--metrics* _NAMES_, *--metrics-file* _PATH_, *--note* _KEY_=_VALUE_
	As in *perftape-record*(1).

*--metric* _NAME_=_EXPR_
	A formula of your own. It can use the parameters of *-L*.

*--save* _FILE_
	Keep every run. *perftape diff* _FILE_ then gives the same table and
	status. An existing file becomes _FILE_.old.

*--format* text|csv|json|markdown|html
	The default is text. Markdown is ready to post on a pull request.

*-o*, *--output* _OUT_
	Write here instead of to standard output.

# EXIT STATUS

0 if every gate passed, or there is none; 1 if one failed; 2 for wrong usage, or
if a command cannot be started or prepared; 3 if a gate could not be decided, or
a command failed.

# EXAMPLES

```
perftape bench -r 20 ./old ./new
perftape bench --fail-on task-clock=+5% --save runs.ptape ./old ./new
```

# SEE ALSO

*perftape*(1), *perftape-diff*(1), *perftape-record*(1), *hyperfine*(1)
