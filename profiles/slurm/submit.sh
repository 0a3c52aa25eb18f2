#!/usr/bin/env bash
# Runs Snakemake itself as a SLURM job, since login nodes end long processes.
#
#   bash profiles/slurm/submit.sh [TARGETS] [SNAKEMAKE ARGUMENTS]
#
# Each start first queues its successor, which takes over after a time limit or a kill and is
# withdrawn when Snakemake ends by itself. `scancel --name isomt-driver` stops both.
#SBATCH --job-name=isomt-driver
#SBATCH --output=isomt-%j.log
#SBATCH --no-requeue
set -euo pipefail

most_starts=100
isomt=$(command -v "$PWD/.venv/bin/isomt" || command -v isomt) || {
    echo "Found no isomt here: run 'make setup', or activate the environment that has it." >&2
    exit 2
}

submit() {
    local start=$1 dependency=$2 listed options
    shift 2
    listed=$("$isomt" sbatch-options) || return
    mapfile -t options <<<"$listed"
    ISOMT_START=$start sbatch --parsable ${dependency:+"--dependency=afterany:$dependency"} \
        "${options[@]}" profiles/slurm/submit.sh "$@"
}

if [[ -z ${ISOMT_START:-} ]]; then
    # A mistake should show now, and not after the wait in the queue.
    plan=$("$isomt" run "$@" --dry-run --quiet rules 2>&1) || {
        echo "$plan" >&2
        exit 2
    }
    job=$(submit 1 "" "$@")
    echo "Submitted job ${job%;*}. Watch it with: tail -f isomt-${job%;*}.log"
    exit
fi

successor=""
if ((ISOMT_START < most_starts)); then
    successor=$(submit $((ISOMT_START + 1)) "$SLURM_JOB_ID" "$@") ||
        echo "No successor could be queued, so this start is the last." >&2
fi

status=0
"$isomt" run "$@" --profile profiles/slurm || status=$?
if ((status < 128)) && [[ -n $successor ]]; then
    scancel "${successor%;*}"
fi
exit $status
