/*
 * The whole recorder as one function, from its command line to its exit status. perftape-record is
 * nothing more, and perftape stat calls it in a child. It takes over the process's signals.
 */
#pragma once

int recorder_main(int argc, char **argv);
