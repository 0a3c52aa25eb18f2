# Your cluster, in one place. No change here retrains anything. Reference: docs/config.md.

scratch: null # a folder for envs, caches, results and temporary files, such as /scratch/me/isomt

account: null
qos: null
cpu_partition: null # null takes the cluster's default
gpu_partition: null
gpu_type: null # such as a100
gpus: 1 # the most for one training job, all on one node

# The site's ceilings. Training resumes by itself after each time limit.
max_hours: 24
driver_hours: null # for Snakemake's own job, on cpu_partition: as long as the site allows
max_memory_gb: 128
max_queued_jobs: 100

cuda_version: "12.6" # what nvidia-smi shows on the GPU nodes
