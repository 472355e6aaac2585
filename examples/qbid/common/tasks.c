#include "common/tasks.h"

#include "common/progress.h"

#include <glib.h>
#include <stdatomic.h>

static const tasks_t *running;
static atomic_size_t next_task, work_done;
static size_t next_to_finish;
static GMutex turn_lock;
static GCond turn_passed;

void tasks_advance(size_t work)
{
    size_t done = atomic_fetch_add(&work_done, work) + work;
    progress_show(running->label, (double)done,
                  (double)(running->work ? running->work : running->count));
}

static void finish_in_turn(size_t index)
{
    g_mutex_lock(&turn_lock);
    while (next_to_finish != index)
        g_cond_wait(&turn_passed, &turn_lock);
    running->finish(index, running->data);
    next_to_finish++;
    g_cond_broadcast(&turn_passed);
    g_mutex_unlock(&turn_lock);
}

static void *take_tasks(void *unused)
{
    for (size_t index; (index = next_task++) < running->count;) {
        running->run(index, running->data);
        if (running->finish)
            finish_in_turn(index);
        if (!running->work)
            tasks_advance(1);
    }
    return unused;
}

void tasks_run(const tasks_t *tasks)
{
    running = tasks;
    next_task = work_done = next_to_finish = 0;
    tasks_advance(0);

    size_t wanted = tasks->threads ? tasks->threads : g_get_num_processors();
    GSList *threads = NULL;
    /* This thread works too, so one that cannot be had only costs time. */
    for (size_t i = 1; i < MIN(wanted, tasks->count); i++) {
        GThread *thread = g_thread_try_new("task", take_tasks, NULL, NULL);
        if (thread)
            threads = g_slist_prepend(threads, thread);
    }
    take_tasks(NULL);
    for (; threads; threads = g_slist_delete_link(threads, threads))
        g_thread_join(threads->data);
    progress_clear();
}
