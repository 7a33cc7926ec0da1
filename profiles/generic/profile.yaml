# Any scheduler with a submit command, through snakemake-executor-plugin-cluster-generic.
# Each network's job asks for a GPU. On a cluster without any, add --config device=cpu.
executor: cluster-generic
# `bash` runs each job on this machine, where Ctrl-C reaches it. Put your scheduler's commands in
# its place. Without the second, Ctrl-C leaves submitted jobs running.
# cluster-generic-submit-cmd: sbatch --parsable -c {threads} --mem {resources.mem_mb} -t {resources.runtime} -G {resources.gpu}
# cluster-generic-cancel-cmd: scancel
cluster-generic-submit-cmd: bash
default-resources:
  gpu: 0
jobs: 200
# Each retry doubles the job's memory and time.
retries: 2
keep-going: true
latency-wait: 60
