perftape-mark(1)

# NAME

perftape-mark - start a phase in a recording

# SYNOPSIS

*perftape mark* [_OPTIONS_] _NAME_

# DESCRIPTION

Run from inside a recorded command, it has the recorder take a snapshot, and
returns when that is done. What follows belongs to the phase _NAME_, which
*perftape report --per-phase* shows exactly at any period.

_NAME_ is one line of up to 255 bytes. A name that is used again adds to its
phase.

# OPTIONS

*--control* fifo:_CTL_,_ACK_
	Mark from outside the command, through the pipes of the recorder's own
	*--control*.

*--if-recording*
	Outside a recorded command, do nothing and succeed.

# ENVIRONMENT

*PERFTAPE_MARK*
	Set by the recorder for its command. It names an abstract socket, so it only
	works in the recorder's network namespace.

# EXIT STATUS

0 if the mark was made. 2 after wrong usage, or if no recorder answers.

# EXAMPLE

```
perftape record -- sh -c 'perftape mark build; make; perftape mark test; make test'
perftape report --per-phase
```

# SEE ALSO

*perftape*(1), *perftape-record*(1), *perftape-report*(1)
