# The demo: every study, shortened, on scikit-learn's digits. It needs no network.
# Sweeps, trials, rows and method lists are short, and so is the universal networks' training.
name: demo
trials: 40
trials_per_job: 40
# One of the 170 held-out rows is 0.6 points, so the usual margin of 1 is too fine here.
margin: 2
noise_rows: 10
methods: [svmt, cdls, ddacl, graph_self_training]

# Each domain has images of its own, and features of its own.
datasets:
  pixels: {label: Pixels, digits: pixels, rows: [0, 20], shuffle: true}
  spectrum: {label: Spectra, digits: spectrum, rows: [20, 30], shuffle: true}
  profiles: {label: Profiles, digits: profiles, rows: [30, 40], shuffle: true}
  faded: {label: Faded pixels, digits: faded, rows: [40, 70], shuffle: true}

class_splits:
  digits: {common: 4, source_private: 3, target_private: 3}

estimators:
  source_only: &short {settings: {steps: 500}}
  osbp: *short
  ovanet: *short
  dann: &narrow {settings: {steps: 500, discriminator_width: 64}}
  uan: {settings: {steps: 500, discriminator_width: 64, learning_rate: 0.01, double_softmax: false}}
  suan: *narrow
  suan_w0_0: *narrow

studies:
  text_vs_noise:
    tasks: [[spectrum, pixels]]
    methods: [svmt, nnt, shfa, cdls, ddacl, tnt, stn, ssan, jmea, graph_self_training]
    trials: 5
  permutation: {tasks: [[spectrum, pixels]], orders: 2}
  cross_dataset: {sources: {pixels: [spectrum, profiles]}}
  injection: {tasks: [[spectrum, pixels]], alphas: [0, 1]}
  noise_scale: {targets: [pixels], deltas: [0.2, 1.0]}
  noise_count: {targets: [pixels], rows: [10, 30]}
  noise_width: {targets: [pixels], rows: 10, widths: [100, 300]}
  noise_distribution: {targets: [pixels]}
  ktf: {targets: [pixels], deltas: {first: 0.05, step: 1, count: 6}, rows: [10, 30]}
  homogeneous: {domains: [pixels], orders: 2, trials: 10}
  control:
    tasks: [[spectrum, pixels]]
    methods: [svmt, self_training, label_spreading, cdls, ddacl, graph_self_training]
  sweep: {tasks: [[spectrum, pixels]], trials: 10, method: ddacl, settings: {alignment: [0, 0.001, 0.1]}}
  label_budget: {tasks: [[spectrum, pixels]], trials: 10, labelled: [1, 3, 5]}

  uda_tasks: &digits
    benchmarks: {Digits: {tasks: [[faded, pixels]], split: digits}}
    trials: 1
  uda_w0: *digits
  uda_analysis: &task {task: [faded, pixels], split: digits, trials: 1}
  uda_private: {<<: *task, methods: &two [suan, open_prototypes], sizes: [[4, 6, 0], [4, 3, 3]]}
  uda_overlap: {<<: *task, methods: *two, sizes: [[4, 3, 3], [7, 0, 0]]}
