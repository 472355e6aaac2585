"""The default profiler against XGBoost, as a site would train it in Python.

The peer replays a log causally on one thread. It refits 60 trees of depth 6 on
all finished jobs whenever their number has grown by a tenth. Its 95% bound is a
boosted quantile with an offset that follows its misses.

Without arguments this takes the two smallest logs with requests under
$QBID_DATA/swf; with QBID_PEER_LOGS=all, every one. It needs Debian's
python3-xgboost and python3-sklearn.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import json
import math
import pathlib
import resource
import subprocess
import sys
import tempfile
import time

import numpy as np
import xgboost
from sklearn.ensemble import HistGradientBoostingRegressor

from xgboost_features import describe_jobs, read_log

TREES = 60
GROWTH = 0.1
LEAST_BATCH = 100
FITS_PER_BOUND = 3
MISS_RATE = 0.05
OFFSET_STEP = 0.005
LAST_RUN_TIME = 8
TIMED_ROWS = 2000
BOOSTER = {
    "tree_method": "hist",
    "max_bin": 64,
    "max_depth": 6,
    "eta": 0.2,
    "min_child_weight": 30,
    "colsample_bytree": 0.5,
    "base_score": -1,
    "disable_default_eval_metric": True,
    "nthread": 1,
}


def fit_estimate(rows, log_shares):
    """Fits a smoothed absolute error, which XGBoost 1.7's own objective does poorly."""
    wanted = log_shares.astype(np.float32)

    def objective(predicted, _):
        residual = predicted - wanted
        weight = 1 / np.hypot(residual, np.float32(0.05))
        return weight * residual, weight

    return xgboost.train(BOOSTER, xgboost.DMatrix(rows, nthread=1), TREES, obj=objective)


def fit_bound(rows, log_shares):
    """XGBoost 1.7 has no quantile loss. The noise separates the jobs at their limit."""
    noise = np.random.default_rng(1).uniform(0, 0.001, len(rows))
    model = HistGradientBoostingRegressor(
        loss="quantile",
        quantile=1 - MISS_RATE,
        learning_rate=0.2,
        max_iter=TREES,
        max_bins=63,
        min_samples_leaf=40,
        early_stopping=False,
        random_state=1,
    )
    return model.fit(rows, np.exp(log_shares) + noise)


def batches(known):
    """Ranges of jobs that one fit serves; known[i] jobs have ended by submit i."""
    first = known.searchsorted(LEAST_BATCH)
    while first < len(known):
        end = known.searchsorted(known[first] + max(LEAST_BATCH, GROWTH * known[first]))
        yield slice(first, end)
        first = end


def adapt_bounds(log, quantiles, by_end, known):
    request, actual = log.request.tolist(), log.actual.tolist()
    bounds, offset, judged = [], 0.0, 0
    for limit, quantile, ended in zip(request, quantiles.tolist(), known.tolist()):
        for job in by_end[judged:ended]:
            offset += OFFSET_STEP * ((actual[job] > bounds[job]) - MISS_RATE)
        judged = ended
        bounds.append(min(limit, max(1, limit * quantile * math.exp(offset))))
    return np.array(bounds)


def replay(log):
    """The peer's scores, its last model and its rows of features."""
    rows = describe_jobs(log)
    filled = np.nan_to_num(rows, nan=-99)
    log_shares = np.log(log.actual / log.request)
    by_end = log.end.argsort(kind="stable")
    known = log.end[by_end].searchsorted(log.submit, side="right")

    # Until the first fit: the user's last run time, and the request as the bound.
    forecasts = np.nan_to_num(rows[:, LAST_RUN_TIME]).astype(float)
    quantiles = np.ones(len(rows))
    booster = None
    for number, batch in enumerate(batches(known)):
        ended = by_end[: known[batch.start]]
        booster = fit_estimate(rows[ended], log_shares[ended])
        forecasts[batch] = booster.inplace_predict(rows[batch])
        if number % FITS_PER_BOUND == 0:
            bounder = fit_bound(filled[ended], log_shares[ended])
        quantiles[batch] = bounder.predict(filled[batch]).clip(min=1e-6)

    estimates = (log.request * np.exp(forecasts)).clip(1, log.request)
    bounds = adapt_bounds(log, quantiles, by_end.tolist(), known)
    ratios = estimates / log.actual
    scores = {
        "jobs": len(rows),
        "accuracy": np.minimum(ratios, 1 / ratios).mean(),
        "mae": np.abs(estimates - log.actual).mean(),
        "coverage": (log.actual <= bounds).mean(),
        "tightness": (bounds / log.request).mean(),
    }
    return scores, booster, rows


def children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_qbid(path):
    """The whole command's scores and CPU time, with its reading and its baselines."""
    before = children_cpu_seconds()
    command = [os.environ["QBID"], "profile", path, "--requested-only", "--json"]
    done = subprocess.run(command, capture_output=True, check=True)
    return json.loads(done.stdout), children_cpu_seconds() - before


def print_row(name, scores, seconds):
    print(
        f"  {name:8} accuracy {scores['accuracy']:.3f}, MAE {scores['mae']:6,.0f} s, "
        f"coverage {scores['coverage']:.3f}, tightness {scores['tightness']:.3f}, "
        f"CPU {seconds:6.2f} s, {seconds / scores['jobs'] * 1e6:5.1f} us a job"
    )


def time_one_row(program, path, booster, rows):
    with tempfile.TemporaryDirectory() as folder:
        model, features = f"{folder}/model.json", f"{folder}/rows.f32"
        booster.save_model(model)
        rows[-TIMED_ROWS:].tofile(features)
        subprocess.run([program, model, features, path], check=True)


def compare(path, one_row_program):
    """False if the log has too few requests to fit on."""
    before = time.process_time()
    log = read_log(path)
    if len(log.submit) < TIMED_ROWS:
        return False
    theirs, booster, rows = replay(log)
    their_seconds = time.process_time() - before
    ours, our_seconds = run_qbid(path)
    print(f"{path.name}, {theirs['jobs']:,} jobs")
    print_row("XGBoost", theirs, their_seconds)
    print_row(ours["model"], ours, our_seconds)
    print(f"  A whole replay takes 1/{their_seconds / our_seconds:.1f} of the time.", flush=True)
    if one_row_program:
        time_one_row(one_row_program, path, booster, rows)
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("logs", nargs="*", type=pathlib.Path, metavar="LOG.swf.gz")
    parser.add_argument("--one-row", metavar="PROGRAM", help="the built bench-xgboost_row")
    arguments = parser.parse_args()
    logs, wanted = arguments.logs, math.inf
    if not logs and os.environ.get("QBID_DATA"):
        found = pathlib.Path(os.environ["QBID_DATA"]).glob("swf/*.swf*")
        logs = sorted(found, key=lambda path: path.stat().st_size)
        wanted = math.inf if os.environ.get("QBID_PEER_LOGS") == "all" else 2
    if not logs:
        print("Skipped: QBID_DATA names no folder of logs.")
        sys.exit(77)
    for path in logs:
        if wanted > 0:
            wanted -= compare(path, arguments.one_row)


if __name__ == "__main__":
    main()
