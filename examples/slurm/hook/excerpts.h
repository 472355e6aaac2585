/*
 * The service leaves its profiler for the submit hook in many small files, each
 * for the users whose uids leave one remainder. So the controller never has to
 * load more than a few users at once.
 */
#ifndef SLURM_HOOK_EXCERPTS_H
#define SLURM_HOOK_EXCERPTS_H

#define EXCERPTS 256

/* This one has no users, and stands in for any that is missing. */
#define EXCERPT_OF_STRANGERS EXCERPTS

/* The path, from that of the state and the number. */
#define EXCERPT_FOLDER_SUFFIX ".hook"
#define EXCERPT_PATH "%s" EXCERPT_FOLDER_SUFFIX "/%03u"

#endif
