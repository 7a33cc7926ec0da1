# The study on small public files, sized for a laptop. Webcam DeCAF6 and Spanish Reuters-1200
# stand in for the paper's Caltech DeCAF6 and Spanish Reuters. The control study has ten
# trials, and the others three. Sweeps have fewer levels, and SSAN and JMEA run only for Figure 2.
name: small
trials: 3
methods: [svmt, nnt, shfa, cdls, ddacl, tnt, graph_self_training]

estimators:
  ktf: {settings_by_target: {reuters1200_sp_target: {mu: 0.1}}}

studies:
  text_vs_noise:
    tasks: &tasks
      - [reuters1200_en_source, reuters1200_sp_target]
      - [caltech_surf, webcam_decaf6]
    methods: [svmt, nnt, shfa, cdls, ddacl, tnt, stn, ssan, jmea, graph_self_training]
  permutation:
    tasks: *tasks
    orders: 3
    methods: &with_stn [svmt, nnt, shfa, cdls, ddacl, tnt, stn, graph_self_training]
  cross_dataset:
    sources:
      reuters1200_sp_target: [reuters1200_en_source, reuters1200_fr_source, webcam_surf, nuswide_text]
      webcam_decaf6: [caltech_surf, amazon_surf]
    methods: *with_stn
  injection: {tasks: *tasks, alphas: [0, 0.4, 1]}
  noise_scale:
    targets: &targets [reuters1200_sp_target, webcam_decaf6]
    deltas: [0.2, 0.6, 1.0]
  noise_count: {targets: *targets, rows: [30, 100, 200]}
  noise_width: {targets: *targets, rows: 100, widths: [100, 300, 500]}
  noise_distribution: {targets: *targets, methods: *with_stn}
  ktf:
    targets: *targets
    deltas: {first: 0.05, step: 0.5, count: 20}
  homogeneous:
    domains: *targets
    orders: 4
  control:
    tasks: *tasks
    trials: 10
    methods: [svmt, nnt, self_training, label_spreading, shfa, cdls, ddacl, tnt, stn,
      ktf, naf, graph_self_training]
