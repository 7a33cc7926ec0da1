# Downloads, domains (read, reduced, extracted or drawn as noise) and splits.


# Cluster nodes often have no network.
localrules:
    download,
    splits,


rule domain:
    input:
        cache_inputs,
    output:
        CACHE + "/{kind}/{file}",
    log:
        LOGS + "/{kind}/{file}.log",
    wildcard_constraints:
        kind="domains",
    resources:
        mem_mb=megabytes,
        runtime=minutes,
    params:
        job=cache_description,
    shell:
        "{PYTHON} -m shda.job {params.job:q} {output:q} 2>&1 | tee {log:q} >&2"


use rule domain as download with:
    wildcard_constraints:
        kind="downloads",


use rule domain as splits with:
    wildcard_constraints:
        kind="splits",
