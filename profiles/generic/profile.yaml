# Any scheduler with a submit command, through snakemake-executor-plugin-cluster-generic.
executor: cluster-generic
# `bash` runs each job on this machine. Put your scheduler's command in its place, such as:
#   sbatch --parsable -c {threads} --mem {resources.mem_mb} -t {resources.runtime} -G {resources.gpu}
cluster-generic-submit-cmd: bash
default-resources:
  gpu: 0
jobs: 200
# Each retry doubles the job's memory and time.
retries: 2
keep-going: true
latency-wait: 60
