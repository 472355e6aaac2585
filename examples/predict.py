#!/usr/bin/env python3
"""Forecasting from Python, through ctypes alone: no compiler and no bindings."""

import ctypes
import sys
from ctypes import byref, c_char, c_double, c_int32, c_uint32, c_uint64, c_void_p

# From <qbid/job.h> and <qbid/outcome.h>. Released values never change.
JOB_WALL_TIME, JOB_USER, JOB_NAME = 6, 1, 5
OUTCOME_START, OUTCOME_END, COMPLETED = 1 << 1, 1 << 2, 0


class Error(ctypes.Structure):
    _fields_ = [
        ("code", c_int32),
        ("line", c_uint32),
        ("column", c_uint32),
        ("message", c_char * 500),
    ]


class Outcome(ctypes.Structure):
    _fields_ = [
        ("size", c_uint32),
        ("present", c_uint32),
        ("ending", c_int32),
        ("task", c_uint32),
        ("submit", c_double),
        ("start", c_double),
        ("end", c_double),
        ("run_time", c_double),
        ("cpu_time", c_double),
        ("cpus", c_double),
        ("memory", c_double),
        ("paid", c_double),
        ("provider", c_uint64),
    ]


library = ctypes.CDLL("libqbid.so.1")
library.qbid_forecast_wall_time.restype = c_double


def call(name: str, *arguments: object) -> None:
    """Every function that can fail returns a status and takes the error last."""
    error = Error()
    if library[f"qbid_{name}"](*arguments, byref(error)) != 0:
        raise RuntimeError(error.message.decode(errors="replace"))


def main() -> int:
    profiler, job, forecast, ticket = c_void_p(), c_void_p(), c_void_p(), c_uint64()
    call("profiler_new", None, None, byref(profiler))
    call("job_new", byref(job))
    call("forecast_new", byref(forecast))
    call("job_set_text", job, JOB_USER, b"ada")
    call("job_set_number", job, JOB_WALL_TIME, c_double(4 * 3600))

    run_times = {"mesh": 600.0, "solve": 7200.0}
    estimates: dict[str, float] = {}
    now = 0.0
    for name in list(run_times) * 100:
        call("job_set_text", job, JOB_NAME, name.encode())
        call("profiler_submit", profiler, job, c_double(now), forecast, byref(ticket))
        estimates[name] = library.qbid_forecast_wall_time(forecast)

        done = Outcome(ctypes.sizeof(Outcome), OUTCOME_START | OUTCOME_END, COMPLETED)
        done.start, done.end = now, now + run_times[name]
        call("profiler_finish", profiler, ticket, byref(done))
        now = done.end

    library.qbid_forecast_free(forecast)
    library.qbid_job_free(job)
    library.qbid_profiler_free(profiler)
    for name, seconds in run_times.items():
        print(f"{name} runs for {seconds:.0f} s; the forecast is {estimates[name]:.0f} s")
    has_learned = all(abs(estimates[name] / run_times[name] - 1) < 0.2 for name in run_times)
    return 0 if has_learned else 1


if __name__ == "__main__":
    sys.exit(main())
