/* A progress bar on standard error, drawn only on a terminal. */
#ifndef COMMON_PROGRESS_H
#define COMMON_PROGRESS_H

/*
 * Any thread may call this, for every job: it redraws ten times a second at
 * most. With a total of 0 it shows the count alone.
 */
void progress_show(const char *label, double done, double total);

void progress_clear(void);

#endif
