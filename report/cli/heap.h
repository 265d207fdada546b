/* The heap of the commands that replay. */
#pragma once

/*
 * Asks for the first megabytes in huge pages: page faults are otherwise a tenth of a short replay.
 * Not for a command that starts others, whose peak memory begins as that of their parent.
 */
void cli_heap_use_huge_pages(void);
