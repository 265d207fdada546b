perftape-verify(1)

# NAME

perftape-verify - check every byte of a recording

# SYNOPSIS

*perftape verify* [_OPTIONS_] [_FILE_...]

# DESCRIPTION

Checks every checksum and decodes every block, then prints a line for each file:
*ok*, *unfinished* or *damaged*. Warnings name the bytes that were skipped and
the time that was lost. *perftape convert* rewrites such a file as a clean one.

# OPTIONS

*-q*, *--quiet*
	List only the files with a problem.

*-i*, *--input* _FILE_
	The same as _FILE_. A folder stands for the recordings in it.

*--decimal-mark* _MARK_
	*point* or *comma*, where *perf stat* output is ambiguous.

# EXIT STATUS

0 if all files are whole, 1 if one is damaged or unfinished, and 2 if one cannot
be read at all.

# SEE ALSO

*perftape*(1), *perftape-convert*(1)
