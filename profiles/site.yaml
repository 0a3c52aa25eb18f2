# Your cluster, in one place. No change here retrains anything. Reference: docs/config.md.

scratch: null # a folder for envs, caches, results and temporary files, such as /scratch/me/isomt
local_copies: [] # folders that hold corpora already, looked in before any download

account: null
qos: null
gpu_account: null # where GPU jobs need another
gpu_qos: null
cpu_partition: null # null takes the cluster's default
gpu_partition: null
gpu_type: null # such as a100
gpus: 1 # the most for one training job, all on one node
pass_tokens: null # sent to a GPU at once; by default as much of an update as fits
tensorboard: false # true also writes each training's curves to results/NAME/tensorboard/
cpu_constraint: null # as in sbatch --constraint
gpu_constraint: null
exclude: null # nodes, such as gpu[03-05]
cpu_flags: [] # any further flags of sbatch, such as --reservation=ours
gpu_flags: []

# The site's ceilings. Training resumes by itself after each time limit.
max_hours: 24
cpu_max_hours: null # where cpu_partition has another limit
driver_hours: null # for Snakemake's own job, on cpu_partition; its successor takes over
max_memory_gb: 128
cpu_max_memory_gb: null
max_cpus: null
max_queued_jobs: 100

cuda_version: "12.6" # what nvidia-smi shows on the GPU nodes
