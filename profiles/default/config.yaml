# Loaded by every call, and it overrides --profile. Cores and executor are left to the caller.
software-deployment-method: conda
conda-prefix: cache/envs
# Not `code` or `software-env`: an edited command or env would make every job stale.
rerun-triggers: [mtime, params, input]
rerun-incomplete: true
show-failed-logs: true
scheduler: greedy
