"""What the papers ask. A study declares its options, tasks, tables and figures, and does no I/O."""

from shda.studies import bench, ktf, noise, sources, universal

STUDIES = {
    study.name: study
    for study in (
        bench.COMPARISON,
        bench.SWEEP,
        bench.LABEL_BUDGET,
        sources.TEXT_VS_NOISE,
        sources.PERMUTATION,
        sources.CROSS_DATASET,
        sources.INJECTION,
        noise.SCALE,
        noise.COUNT,
        noise.WIDTH,
        noise.DISTRIBUTION,
        ktf.KTF,
        sources.HOMOGENEOUS,
        sources.CONTROL,
        universal.TASKS,
        universal.W0,
        universal.ANALYSIS,
        universal.PRIVATE,
        universal.COMMON,
        universal.TARGET_SIZE,
        universal.OVERLAP,
    )
}
