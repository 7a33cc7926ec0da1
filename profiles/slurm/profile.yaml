# Slurm, through snakemake-executor-plugin-slurm. See docs/cluster.md.
# Each network's job asks for a GPU. On a cluster without any, add --config device=cpu.
executor: slurm
jobs: 200
# Each retry doubles the job's memory and time.
retries: 2
keep-going: true
latency-wait: 60
# squeue works with and without accounting. Where sacct works, it is lighter on the controller.
slurm-status-command: squeue

# Name your partitions and account, if the cluster has no defaults:
# default-resources:
#   slurm_partition: cpu
#   slurm_account: my_project
# set-resources:
#   train_neural:
#     slurm_partition: gpu
