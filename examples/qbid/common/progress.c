#include "common/progress.h"

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define REDRAW_MICROSECONDS 100000
#define CLEAR_LINE "\r\033[K"

static atomic_bool drawn, off_terminal;
static _Atomic gint64 next_redraw;

static void draw(const char *label, double done, double total)
{
    static const char bar[] = "##############################";
    const int width = sizeof bar - 1;
    if (total > 0) {
        double share = CLAMP(done / total, 0, 1);
        fprintf(stderr, CLEAR_LINE "%s [%-*.*s] %3.0f%%", label, width,
                (int)(share * width), bar, 100 * share);
    } else {
        fprintf(stderr, CLEAR_LINE "%s %.0f", label, done);
    }
    drawn = true;
}

void progress_show(const char *label, double done, double total)
{
    if (off_terminal)
        return;
    gint64 now = g_get_monotonic_time(), due = next_redraw;
    if (now < due || !atomic_compare_exchange_strong(&next_redraw, &due,
                                                     now + REDRAW_MICROSECONDS))
        return;
    /* The first call only starts the clock, so that quick work shows no bar. */
    if (!due)
        off_terminal = !isatty(STDERR_FILENO);
    else
        draw(label, done, total);
}

void progress_clear(void)
{
    if (atomic_exchange(&drawn, false))
        fputs(CLEAR_LINE, stderr);
}
