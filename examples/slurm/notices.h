/*
 * Lines for the controller's log. Only a Lua script can write there, so they
 * wait for the next hook. Any thread may call these.
 */
#ifndef SLURM_NOTICES_H
#define SLURM_NOTICES_H

#include <glib.h>
#include <stdbool.h>

typedef enum topic {
    TOPIC_CONFIG,
    TOPIC_STATE,
    TOPIC_PROFILER,
    TOPIC_INBOX,
    TOPIC_SYNC,
    TOPIC_PRIORITY,
    TOPIC_JOB,
    TOPIC_COUNT
} topic_t;

#define NOTICE_SIZE 800
#define UNCHANGED_UNTIL_MENDED "Jobs are left unchanged until this is mended"

typedef struct notice {
    bool is_error;
    char text[NOTICE_SIZE]; /* One line of printable ASCII. */
} notice_t;

/* Reports a trouble, unless its topic has one that is not over. */
void notice_trouble(topic_t topic, const char *pattern, ...)
    G_GNUC_PRINTF(2, 3);

/* Ends a topic's trouble, and returns whether it had one. */
bool notice_over(topic_t topic);

void notice_news(const char *pattern, ...) G_GNUC_PRINTF(1, 2);

/* Takes the oldest notice, if there is one. */
bool notice_take(notice_t *notice);

#endif
