# Applies to every run, also beside --profile.

# Rules hand their jobs to a fork server, and need not start Snakemake again for each.
force-use-threads: true
# Cache files are named after all that decides them, and results are compared by content. So
# Snakemake's metadata has nothing to add.
rerun-triggers: mtime
# Every output is renamed into place, so one that exists is whole.
ignore-incomplete: true
scheduler: greedy
