/*
 * The Lua module qbid_slurm, for job_submit.lua and jobcomp.lua. Its functions
 * take a plain table that describes a job. A Lua error jumps out of C, so each
 * reads all of its table before it takes the lock or allocates.
 */
#include "hooks.h"
#include "keeper.h"
#include "notices.h"

#include <qbid/profiler.h>

#include <lauxlib.h>
#include <lua.h>
#include <math.h>
#include <string.h>

#define JOB_TABLE 1
#define LARGEST_NUMBER 1e15

/* 0 for nil. Slurm has yet to check the request, so anything may stand there.
 */
static double real_field(lua_State *lua, const char *name)
{
    lua_getfield(lua, JOB_TABLE, name);
    double value = lua_tonumber(lua, -1);
    lua_pop(lua, 1);
    return fmax(fmin(value, LARGEST_NUMBER), -LARGEST_NUMBER);
}

static uint32_t count_field(lua_State *lua, const char *name, uint32_t largest)
{
    return (uint32_t)fmax(fmin(real_field(lua, name), largest), 0);
}

/* NULL for nil. The table keeps the string alive. */
static const char *text_field(lua_State *lua, const char *name)
{
    lua_getfield(lua, JOB_TABLE, name);
    const char *text =
        lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : NULL;
    lua_pop(lua, 1);
    return text;
}

static event_t read_job(lua_State *lua, event_kind_t kind)
{
    luaL_checktype(lua, JOB_TABLE, LUA_TTABLE);
    event_t event = {.is = {.kind = kind, .tasks = 1}};
    event.is.time = real_field(lua, "now");
    event.is.uid = count_field(lua, "uid", UINT32_MAX);
    event.is.request.limit = real_field(lua, "limit");
    event.is.request.cpus = real_field(lua, "cpus");
    event.is.request.nodes = real_field(lua, "nodes");
    event.is.request.gpus = real_field(lua, "gpus");
    event.is.request.memory = real_field(lua, "memory");
    event.texts[TEXT_USER] = text_field(lua, "user");
    event.texts[TEXT_ACCOUNT] = text_field(lua, "account");
    event.texts[TEXT_PARTITION] = text_field(lua, "partition");
    event.texts[TEXT_QOS] = text_field(lua, "qos");
    event.texts[TEXT_NAME] = text_field(lua, "name");
    return event;
}

static qbid_ending_t read_ending(lua_State *lua)
{
    const char *text = text_field(lua, "ending");
    for (qbid_ending_t ending = 0; text && qbid_ending_name(ending); ending++)
        if (strcmp(text, qbid_ending_name(ending)) == 0)
            return ending;
    return QBID_ENDED;
}

static void push_site_factor(lua_State *lua, const advice_t *advice)
{
    if (advice->sets_site_factor)
        lua_pushnumber(lua, advice->site_factor);
    else
        lua_pushnil(lua);
}

/* start() */
static int start(lua_State *lua)
{
    (void)lua;
    keeper_start();
    return 0;
}

/* submit(job) gives admin_comment, site_factor, a word to the user; or nils. */
static int submit(lua_State *lua)
{
    event_t event = read_job(lua, EVENT_SUBMIT);
    event.is.tasks = count_field(lua, "tasks", QBID_MAX_TASKS);
    event.is.site_factor = real_field(lua, "site_factor");
    event.is.terms.valuation = tag_valuation(text_field(lua, "comment"));
    const char *admin_comment = text_field(lua, "admin_comment");

    advice_t advice = hook_submit(&event);
    char *comment =
        advice.tag.key ? tag_append(admin_comment, &advice.tag) : NULL;
    lua_pushstring(lua, comment);
    g_free(comment);
    push_site_factor(lua, &advice);
    lua_pushstring(lua, advice.no_bid.code ? advice.no_bid.message : NULL);
    return 3;
}

/* modify(job) gives a lower site_factor, or nil. */
static int modify(lua_State *lua)
{
    event_t event = read_job(lua, EVENT_SUBMIT);
    event.is.key = tag_find(text_field(lua, "admin_comment")).key;
    advice_t advice = hook_modify(&event, real_field(lua, "site_factor"));
    push_site_factor(lua, &advice);
    return 1;
}

/* complete(job) */
static int complete(lua_State *lua)
{
    event_t event = read_job(lua, EVENT_END);
    tag_t tag = tag_find(text_field(lua, "admin_comment"));
    event.is.key = tag.key;
    event.is.terms.bid = tag.bid;
    event.is.ending = read_ending(lua);
    event.is.run.submit = real_field(lua, "submit_time");
    event.is.run.end = real_field(lua, "end_time");
    event.is.run.run_time = fmax(real_field(lua, "run_time"), 0);
    event.texts[TEXT_ID] = text_field(lua, "id");
    hook_complete(&event);
    return 0;
}

/* notice() gives a line for the log and whether it is an error, or nothing. */
static int notice(lua_State *lua)
{
    notice_t oldest;
    if (!notice_take(&oldest))
        return 0;
    lua_pushstring(lua, oldest.text);
    lua_pushboolean(lua, oldest.is_error);
    return 2;
}

QBID_API int luaopen_qbid_slurm(lua_State *lua);

int luaopen_qbid_slurm(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"start", start},
                                         {"submit", submit},
                                         {"modify", modify},
                                         {"complete", complete},
                                         {"notice", notice}};
    lua_newtable(lua);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        lua_pushcfunction(lua, functions[i].func);
        lua_setfield(lua, -2, functions[i].name);
    }
    return 1;
}
