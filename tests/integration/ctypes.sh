#!/bin/sh
# The installed library can be used from Python, with no compiler.
exec python3 examples/predict.py
