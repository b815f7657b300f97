# `snakemake --profile slurm`. Set the marked lines for your cluster; changing them recomputes nothing.
executor: slurm
jobs: 50 # SET: the most jobs queued or running at once

default-resources:
  slurm_partition: cpu # SET: the CPU partition
  # slurm_account: my-project # SET, if your cluster asks for an account

set-resources:
  pretrain: &gpu-job
    slurm_partition: gpu # SET: the GPU partition
    gpu: 2 # SET: GPUs for each job, one process each
    # gpu_model: h100 # SET, to ask for one type of GPU
  fine_tune: *gpu-job
  fine_tune_cell:
    <<: *gpu-job
    gpu: 1

retries: 2 # each asks for more time and memory, and goes on from what was saved
keep-going: true
rerun-incomplete: true
latency-wait: 60
local-cores: 2
max-threads: 2
slurm-status-command: squeue # with sacct, Snakemake can wait for ever after scancel
slurm-init-seconds-before-status-checks: 10
