# Applies to every run, also beside --profile.

# Cache files are named after all that decides them, and each other job has its description as
# an input. File times are then enough, with or without Snakemake's metadata.
rerun-triggers: mtime
# Every output is renamed into place, so one that exists is whole.
ignore-incomplete: true
scheduler: greedy
