/* A Lua module for hook.py: one function, giving wall and CPU seconds. */
#include "bench.h"

#include <lua.h>

static int now(lua_State *lua)
{
    lua_pushnumber(lua, wall_seconds());
    lua_pushnumber(lua, seconds_on(CLOCK_THREAD_CPUTIME_ID));
    return 2;
}

int luaopen_stopwatch(lua_State *lua);

int luaopen_stopwatch(lua_State *lua)
{
    lua_pushcfunction(lua, now);
    return 1;
}
