# How Snakemake talks to SLURM. Your cluster's own settings go in profiles/site.yaml.
executor: slurm
jobs: 10000 # the ceiling is max_queued_jobs in site.yaml
local-cores: 2
resources:
  gpu_slots: 100000 # SLURM shares out the GPUs
keep-going: true
latency-wait: 60
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 30 # and between all later ones
slurm-jobname-prefix: isomt # how a new start finds a dead run's jobs
slurm-requeue: true
