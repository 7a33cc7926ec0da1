# From files to domains and splits. Downloads stay on this machine, as nodes often have no network.

# Quick jobs that others wait for go before any training.
FIRST = 10**9


rule download_file:
    """Fetch one data file from SHDA_DATA or its URLs, and check its checksum."""
    output:
        f"{CACHE}/downloads/{{key}}/{{file}}",
    log:
        f"{CACHE_LOGS}/downloads/{{key}}/{{file}}.log",
    wildcard_constraints:
        key=one_of(plan.keys_of("download_file")),
    priority: FIRST
    localrule: True
    run:
        job("shda.data.download:download", wildcards, log)


rule download_backbone:
    """Fetch a pretrained backbone's weights."""
    output:
        f"{CACHE}/downloads/{{key}}/{{file}}",
    log:
        f"{CACHE_LOGS}/downloads/{{key}}/{{file}}.log",
    wildcard_constraints:
        key=one_of(plan.keys_of("download_backbone")),
    priority: FIRST
    localrule: True
    run:
        job("shda.data.backbones:download", wildcards, log)


rule download:
    """Fetch every file and backbone that the config needs, and report all failures together."""
    log:
        f"{LOGS}/download.log",
    localrule: True
    run:
        fetch_all(log)


rule domain:
    """Read a dataset: a file of features, the authors' release, or the digits."""
    input:
        needs,
    output:
        f"{DOMAINS}/{{dataset}}-domain-{{key}}.h5",
    log:
        f"{CACHE_LOGS}/domains/{{dataset}}-domain-{{key}}.h5.log",
    priority: FIRST
    resources:
        mem_mb=megabytes,
        runtime=minutes,
    run:
        job("shda.jobs.prepare:domain", wildcards, log)


rule extract_features:
    """Pass a dataset's images through a frozen backbone."""
    input:
        needs,
    output:
        f"{DOMAINS}/{{dataset}}-extract_features-{{key}}.h5",
    log:
        f"{CACHE_LOGS}/domains/{{dataset}}-extract_features-{{key}}.h5.log",
    priority: FIRST
    threads: plan.config.threads
    resources:
        mem_mb=megabytes,
        runtime=minutes,
    run:
        job(
            "shda.jobs.prepare:features",
            wildcards,
            log,
            threads,
            device=plan.config.device,
            jobs_per_gpu=JOBS_PER_GPU,
        )


rule pca:
    """Reduce a domain to its first principal components."""
    input:
        needs,
    output:
        f"{DOMAINS}/{{dataset}}-pca-{{key}}.h5",
    log:
        f"{CACHE_LOGS}/domains/{{dataset}}-pca-{{key}}.h5.log",
    priority: FIRST
    resources:
        mem_mb=megabytes,
        runtime=minutes,
    run:
        job("shda.jobs.prepare:domain", wildcards, log)


rule subset:
    """Keep some rows of each class, or one of two halves."""
    input:
        needs,
    output:
        f"{DOMAINS}/{{dataset}}-subset-{{key}}.h5",
    log:
        f"{CACHE_LOGS}/domains/{{dataset}}-subset-{{key}}.h5.log",
    priority: FIRST
    resources:
        mem_mb=megabytes,
        runtime=minutes,
    run:
        job("shda.jobs.prepare:domain", wildcards, log)


rule noise:
    """Draw a noise domain (Section V)."""
    input:
        needs,
    output:
        f"{DOMAINS}/{{dataset}}-noise-{{key}}.h5",
    log:
        f"{CACHE_LOGS}/domains/{{dataset}}-noise-{{key}}.h5.log",
    priority: FIRST
    resources:
        mem_mb=megabytes,
        runtime=minutes,
    run:
        job("shda.jobs.prepare:domain", wildcards, log)


rule inject_noise:
    """Mix noise into a real source (Section IV)."""
    input:
        needs,
    output:
        f"{DOMAINS}/{{dataset}}-inject_noise-{{key}}.h5",
    log:
        f"{CACHE_LOGS}/domains/{{dataset}}-inject_noise-{{key}}.h5.log",
    priority: FIRST
    resources:
        mem_mb=megabytes,
        runtime=minutes,
    run:
        job("shda.jobs.prepare:domain", wildcards, log)


rule splits:
    """Choose the labelled target rows of ten trials."""
    input:
        needs,
    output:
        f"{CACHE}/splits/{{target}}-{{key}}-trials_{{trials}}.h5",
    log:
        f"{CACHE_LOGS}/splits/{{target}}-{{key}}-trials_{{trials}}.h5.log",
    priority: FIRST
    localrule: True
    run:
        job("shda.jobs.prepare:splits", wildcards, log)


rule prepare:
    """The domains and splits of the semi-supervised studies, which `shda export` needs."""
    input:
        lambda wildcards: outputs.domains(outputs.semi_supervised),
        lambda wildcards: [
            run.splits
            for _, block in plan.exported_blocks().values()
            for run in block.runs.values()
        ],
