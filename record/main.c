/*
 * The program perftape-record, which perftape record executes. It counts events and writes a
 * recording. It is separate from perftape because it alone may need privileges. session.h is the
 * place to start reading.
 */
#include "record/entry.h"

int main(int argc, char **argv)
{
    return recorder_main(argc, argv);
}
