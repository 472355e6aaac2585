/*
 * The Lua module qbid_hook, for job_submit.lua. It forecasts from the excerpts
 * that the service leaves, and learns nothing. It starts no thread, writes no
 * file, and gives no answer where anything is amiss.
 */
#include "slurm/hook/excerpts.h"
#include "slurm/hook/tag.h"

#include <qbid/profiler.h>

#include <lauxlib.h>
#include <limits.h>
#include <lua.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#define JOB_TABLE 1

/* An excerpt that is larger would hold the controller for too long. */
#define LARGEST_EXCERPT (2 << 20)

/* A user is told only what this many of their own jobs agree on. */
#define LEAST_EVIDENCE 5
#define LEAST_WEIGHT 0.8
#define ADVICE_LEVEL 0.95

typedef struct excerpt {
    qbid_profiler_t *profiler; /* NULL if the file could not be loaded. */
    struct stat file;          /* As it was then. */
} excerpt_t;

/* Slurm calls one script at a time, and each Lua state has its own. */
typedef struct hook {
    excerpt_t excerpts[EXCERPTS + 1];
    qbid_job_t *job;
    qbid_forecast_t *forecast;
} hook_t;

static int32_t local_offset(double time, void *unused)
{
    (void)unused;
    time_t second = (time_t)time;
    struct tm local;
    return localtime_r(&second, &local) ? (int32_t)local.tm_gmtoff : 0;
}

/* The service replaces a file as a whole, so a new one has a new inode or time.
 */
static bool refresh(excerpt_t *excerpt, const char *state, unsigned number)
{
    char path[PATH_MAX];
    struct stat file;
    if (snprintf(path, sizeof path, EXCERPT_PATH, state, number) >=
            (int)sizeof path ||
        stat(path, &file) != 0)
        return false;
    if (file.st_ino == excerpt->file.st_ino &&
        file.st_mtime == excerpt->file.st_mtime &&
        file.st_mtim.tv_nsec == excerpt->file.st_mtim.tv_nsec)
        return true;
    qbid_profiler_free(excerpt->profiler);
    *excerpt = (excerpt_t){.file = file};
    if (S_ISREG(file.st_mode) && file.st_size <= LARGEST_EXCERPT &&
        qbid_profiler_load_file(path, &excerpt->profiler, NULL) == QBID_OK)
        qbid_profiler_set_time_zone(excerpt->profiler, local_offset, NULL);
    return true;
}

static const qbid_profiler_t *profiler_for(hook_t *hook, const char *state,
                                           uint32_t uid)
{
    unsigned number = uid % EXCERPTS;
    if (refresh(&hook->excerpts[number], state, number))
        return hook->excerpts[number].profiler;
    number = EXCERPT_OF_STRANGERS;
    return refresh(&hook->excerpts[number], state, number)
               ? hook->excerpts[number].profiler
               : NULL;
}

/* 0 for nil. Slurm has yet to check the request, so anything may stand there.
 */
static double number_field(lua_State *lua, const char *name)
{
    lua_getfield(lua, JOB_TABLE, name);
    double value = lua_tonumber(lua, -1);
    lua_pop(lua, 1);
    return value;
}

/* "" for nil. The table keeps the string alive. */
static const char *text_field(lua_State *lua, const char *name)
{
    lua_getfield(lua, JOB_TABLE, name);
    const char *text =
        lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "";
    lua_pop(lua, 1);
    return text;
}

/* What the library refuses is left unset. */
static void describe(lua_State *lua, uint32_t uid, qbid_job_t *job)
{
    static const struct {
        qbid_job_number_t field;
        const char *name;
    } numbers[] = {{QBID_JOB_WALL_TIME, "limit"},
                   {QBID_JOB_CPUS, "cpus"},
                   {QBID_JOB_GPUS, "gpus"},
                   {QBID_JOB_MEMORY, "memory"}};
    char user[sizeof "4294967295"];
    snprintf(user, sizeof user, "%u", (unsigned)uid);
    qbid_job_reset(job);
    qbid_job_set_text(job, QBID_JOB_USER, user, NULL);
    qbid_job_set_text(job, QBID_JOB_NAME, text_field(lua, "name"), NULL);
    qbid_job_set_text(job, QBID_JOB_QUEUE, text_field(lua, "partition"), NULL);
    qbid_job_set_unlimited(job, QBID_JOB_WALL_TIME, NULL);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        double value = number_field(lua, numbers[i].name);
        if (value > 0)
            qbid_job_set_number(job, numbers[i].field, value, NULL);
    }
}

typedef struct similar_jobs {
    double longest; /* The longest run among them, or 0 if they are too few. */
    double
        too_long; /* The weight of those that needed more than this request. */
} similar_jobs_t;

static similar_jobs_t find_similar(const qbid_profiler_t *profiler,
                                   const qbid_job_t *job, double now)
{
    qbid_evidence_t evidence[QBID_MAX_EVIDENCE];
    size_t count = 0, used = 0;
    qbid_profiler_evidence(profiler, job, now, evidence, sizeof *evidence,
                           QBID_MAX_EVIDENCE, &count, NULL);
    double limit = qbid_job_number(job, QBID_JOB_WALL_TIME, INFINITY),
           weight = 0;
    similar_jobs_t similar = {0};
    for (; used < count && (weight < LEAST_WEIGHT || used < LEAST_EVIDENCE);
         used++) {
        const qbid_evidence_t *run = &evidence[used];
        bool was_cut = run->ending == QBID_TIMED_OUT;
        weight += run->weight;
        similar.longest = fmax(similar.longest, run->run_time);
        if (run->run_time > limit || (was_cut && run->requested >= limit))
            similar.too_long += run->weight;
    }
    return used >= LEAST_EVIDENCE && weight >= LEAST_WEIGHT
               ? similar
               : (similar_jobs_t){0};
}

/*
 * forecast(job) gives nothing, or: the new admin_comment, the seconds that the
 * user's similar jobs need (0 if they are too few), and the share of them that
 * this request would have cut short.
 */
static int forecast(lua_State *lua)
{
    luaL_checktype(lua, JOB_TABLE, LUA_TTABLE);
    hook_t *hook = lua_touserdata(lua, lua_upvalueindex(1));
    uint32_t uid =
        (uint32_t)fmin(fmax(number_field(lua, "uid"), 0), UINT32_MAX);
    double now = number_field(lua, "now");
    const char *old_comment = text_field(lua, "admin_comment");
    const qbid_profiler_t *profiler =
        profiler_for(hook, text_field(lua, "state"), uid);
    describe(lua, uid, hook->job);
    if (qbid_profiler_predict(profiler, hook->job, now, hook->forecast, NULL) !=
        QBID_OK)
        return 0;
    tag_t tag = tag_empty();
    tag.estimate = fmax(qbid_forecast_wall_time(hook->forecast), 1);
    tag.bound = ceil(qbid_forecast_bound(hook->forecast));
    similar_jobs_t similar = find_similar(profiler, hook->job, now);

    char *comment = tag_write(old_comment, &tag);
    lua_pushstring(lua, comment);
    free(comment);
    lua_pushnumber(
        lua, similar.longest > 0
                 ? fmax(similar.longest,
                        qbid_forecast_quantile(hook->forecast, ADVICE_LEVEL))
                 : 0);
    lua_pushnumber(lua, similar.too_long);
    return 3;
}

static int release(lua_State *lua)
{
    hook_t *hook = lua_touserdata(lua, 1);
    for (size_t i = 0; i <= EXCERPTS; i++)
        qbid_profiler_free(hook->excerpts[i].profiler);
    qbid_forecast_free(hook->forecast);
    qbid_job_free(hook->job);
    return 0;
}

QBID_API int luaopen_qbid_hook(lua_State *lua);

/* The module is the function `forecast`. */
int luaopen_qbid_hook(lua_State *lua)
{
    hook_t *hook = lua_newuserdata(lua, sizeof *hook);
    *hook = (hook_t){0};
    lua_newtable(lua);
    lua_pushcfunction(lua, release);
    lua_setfield(lua, -2, "__gc");
    lua_setmetatable(lua, -2);
    qbid_job_new(&hook->job, NULL);
    qbid_forecast_new(&hook->forecast, NULL);
    lua_pushcclosure(lua, forecast, 1);
    return 1;
}
