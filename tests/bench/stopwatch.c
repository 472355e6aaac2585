/* A Lua module that is one function, the time in seconds, for slurm.py. */
#include "bench.h"

#include <lua.h>

static int now(lua_State *lua)
{
    lua_pushnumber(lua, wall_seconds());
    return 1;
}

int luaopen_stopwatch(lua_State *lua);

int luaopen_stopwatch(lua_State *lua)
{
    lua_pushcfunction(lua, now);
    return 1;
}
