-- Stands in for slurmctld. Each line of input is a Lua expression, and each
-- line of output is its value and what was logged meanwhile, as JSON.

local function to_json(value)
    if type(value) == "string" then
        return '"' .. value:gsub('[%c"\\]', function(letter)
            return string.format("\\u%04x", letter:byte())
        end) .. '"'
    elseif type(value) == "table" then
        local members = {}
        for key, member in pairs(value) do
            members[#members + 1] = to_json(tostring(key)) .. ":" .. to_json(member)
        end
        return "{" .. table.concat(members, ",") .. "}"
    end
    return value == nil and "null" or tostring(value)
end

local logged = {}
local function logger(level)
    return function(...) logged[#logged + 1] = level .. ": " .. string.format(...) end
end
slurm = {SUCCESS = 0, log_error = logger("error"), log_info = logger("info"), log_user = logger("user")}

-- Slurm hands every number over as a float, and its records are proxies.
local function record(fields, written)
    return setmetatable({}, {
        __index = function(_, name)
            local value = written and written[name] or fields[name]
            return type(value) == "number" and value + 0.0 or value
        end,
        __newindex = function(_, name, value) written[name] = value end,
    })
end

function submit(job_desc, partitions)
    local written = {}
    assert(slurm_job_submit(record(job_desc, written), partitions, job_desc.user_id) == 0)
    return written
end

function modify(job_desc, job_rec)
    local written = {}
    assert(slurm_job_modify(record(job_desc, written), record(job_rec), {}, job_rec.user_id) == 0)
    return written
end

for line in io.lines() do
    local value = assert((loadstring or load)("return " .. line))()
    print(to_json({value = value, log = logged}))
    io.stdout:flush()
    logged = {}
end
