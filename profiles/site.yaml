# This file describes your cluster. No change here retrains a model.
# docs/cluster.md is the guide, and the section Site of docs/config.md lists every key.

# Set scratch before the first run: conda envs, caches, results and temporary files go there.
scratch: null # a folder on a large disk, such as /scratch/me/isomt
local_copies: [] # folders that already hold corpora; isomt looks there before it downloads

# What jobs ask SLURM for. With null, the cluster's own default applies.
account: null # the account that jobs are charged to
qos: null # the quality of service
gpu_account: null # the account for GPU jobs, if it differs from `account`
gpu_qos: null # the quality of service for GPU jobs, if it differs from `qos`
cpu_partition: null # the partition for jobs without a GPU
gpu_partition: null # the partition for jobs with a GPU
gpu_type: null # the type of GPU, such as a100
cpu_constraint: null # node features for jobs without a GPU, as in sbatch --constraint
gpu_constraint: null # node features for jobs with a GPU
exclude: null # nodes that no job may run on, such as gpu[03-05]
cpu_flags: [] # further flags of sbatch for jobs without a GPU, such as --reservation=ours
gpu_flags: [] # further flags of sbatch for jobs with a GPU

# How a training runs.
gpus: 1 # the most GPUs for one training job, all on one node
training_cores: 1 # the most cores for one training under `device: cpu`
pass_tokens: null # the most tokens sent to a GPU at once; null sends as much of an update as fits
tensorboard: false # true also writes each training's curves to results/NAME/tensorboard/

# The most that a job may ask for. A training that reaches its time limit resumes in a new job.
max_hours: 24 # the longest time for one job
cpu_max_hours: null # the longest time on cpu_partition, if it differs from max_hours
driver_hours: null # the time for Snakemake's own job on cpu_partition; a new one then takes over
max_memory_gb: 128 # the most memory for one job
cpu_max_memory_gb: null # the most memory on cpu_partition, if it differs from max_memory_gb
max_cpus: null # the most CPUs for one job; null sets no limit
max_queued_jobs: 100 # the most jobs that are queued or running at one time

cuda_version: "12.6" # the CUDA version that nvidia-smi shows on the GPU nodes
