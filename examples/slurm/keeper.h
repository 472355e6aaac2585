/*
 * The adapter's one thread, which does all its work with files: it follows the
 * configuration, loads the state, writes the journal and reads the inbox.
 */
#ifndef SLURM_KEEPER_H
#define SLURM_KEEPER_H

/*
 * Starts the thread, unless it is running. The first call waits a few seconds
 * at most for the state to load. The thread stops when the process exits.
 */
void keeper_start(void);

#endif
