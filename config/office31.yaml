# S-UAN's experiments on Office-31 alone, sized for a laptop. Every network trains for its paper's
# 20,000 steps, on frozen features. There is one seed, and the sweeps have few methods, at four points.
name: office31
trials: 1

studies:
  uda_tasks:
    methods: [source_only, source_only_normalised, dann, osbp, uan, suan, ovanet, open_prototypes]
    benchmarks: &office31
      Office-31: {domains: [office31_amazon, office31_dslr, office31_webcam], split: office31}
  uda_w0: {benchmarks: *office31}
  uda_analysis: &task {task: [office31_amazon, office31_dslr], split: office31}
  # Sizes are common, source-private and target-private classes.
  # The paper has w0 = 1 on Office-31, but does not restate it for the sweeps. These have both values.
  uda_private: &sweep
    <<: *task
    methods: [source_only, suan, suan_w0_0, open_prototypes]
    sizes: [[10, 21, 0], [10, 15, 6], [10, 10, 11], [10, 0, 21]]
  uda_common: {<<: *sweep, sizes: [[0, 15, 16], [10, 10, 11], [20, 5, 6], [31, 0, 0]]}
  uda_target_size: {<<: *sweep, sizes: [[10, 5, 0], [10, 5, 5], [10, 5, 10], [10, 5, 16]]}
  uda_overlap: {<<: *sweep, sizes: [[0, 15, 15], [5, 10, 10], [10, 5, 5], [15, 0, 0]]}
