#!/usr/bin/env bash
# laserembeddings pins torch below 2, yet its scores on torch 2 agree to 2e-7.
set -euo pipefail
python -m pip install --no-deps laserembeddings==1.1.2
