#include "notices.h"

#define MOST_WAITING 32

static GMutex mutex;
static GQueue waiting = G_QUEUE_INIT;
static bool troubled[TOPIC_COUNT];

G_GNUC_PRINTF(2, 0)
static void post(bool is_error, const char *pattern, va_list arguments)
{
    notice_t *notice = g_new(notice_t, 1);
    notice->is_error = is_error;
    g_vsnprintf(notice->text, sizeof notice->text, pattern, arguments);
    /* A message may quote a job's name, which must not start a line. */
    for (char *letter = notice->text; *letter; letter++)
        if (!g_ascii_isprint(*letter))
            *letter = '?';

    g_mutex_lock(&mutex);
    g_queue_push_tail(&waiting, notice);
    if (waiting.length > MOST_WAITING)
        g_free(g_queue_pop_head(&waiting));
    g_mutex_unlock(&mutex);
}

/* Returns whether the topic had a trouble before. */
static bool set_troubled(topic_t topic, bool is_troubled)
{
    g_mutex_lock(&mutex);
    bool was_troubled = troubled[topic];
    troubled[topic] = is_troubled;
    g_mutex_unlock(&mutex);
    return was_troubled;
}

void notice_trouble(topic_t topic, const char *pattern, ...)
{
    if (set_troubled(topic, true))
        return;
    va_list arguments;
    va_start(arguments, pattern);
    post(true, pattern, arguments);
    va_end(arguments);
}

bool notice_over(topic_t topic)
{
    return set_troubled(topic, false);
}

void notice_news(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    post(false, pattern, arguments);
    va_end(arguments);
}

bool notice_take(notice_t *notice)
{
    g_mutex_lock(&mutex);
    notice_t *oldest = g_queue_pop_head(&waiting);
    g_mutex_unlock(&mutex);
    if (!oldest)
        return false;
    *notice = *oldest;
    g_free(oldest);
    return true;
}
