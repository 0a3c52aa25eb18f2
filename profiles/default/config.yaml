# Loaded by every call, and it overrides --profile. Cores and executor are left to the caller.
software-deployment-method: conda
conda-prefix: cache/envs
rerun-incomplete: true
show-failed-logs: true
scheduler: greedy
