# The whole of "Noise May Contain Transferable Knowledge", with our controls beside it.
name: paper
trials: 10

# To use the authors' own features and splits, name the folder that holds their Datasets_Labels:
# release: path/to/SHDADatases

estimators:
  jmea: {settings_by_target: {imagenet_decaf6: {rho: 0.001}}}
  ktf: {settings_by_target: {reuters_sp: {mu: 0.1}}}

studies:
  text_vs_noise:
    tasks: [[nuswide_text, imagenet_decaf6]]
  permutation:
    tasks:
      - [amazon_surf, caltech_decaf6]
      - [caltech_surf, webcam_decaf6]
      - [webcam_surf, dslr_decaf6]
      - [nuswide_text, imagenet_decaf6]
      - [reuters_en, reuters_sp]
      - [reuters_fr, reuters_sp]
      - [reuters_gr, reuters_sp]
      - [reuters_it, reuters_sp]
  cross_dataset:
    sources:
      imagenet_decaf6: [nuswide_text, amazon_surf, caltech_surf, webcam_surf, amazon_decaf6,
        caltech_decaf6, webcam_decaf6]
      reuters_sp: [reuters_en, reuters_fr, reuters_gr, reuters_it, amazon_surf, caltech_surf,
        webcam_surf, amazon_decaf6, caltech_decaf6, webcam_decaf6, nuswide_text]
  injection:
    tasks: [[reuters_en, reuters_sp], [amazon_surf, caltech_decaf6]]
  noise_scale: &both
    targets: [reuters_sp, caltech_decaf6]
  noise_count: *both
  noise_width: *both
  noise_distribution: *both
  ktf: *both
  homogeneous:
    domains: [caltech_decaf6, webcam_decaf6, imagenet_decaf6, reuters_sp]
  control:
    tasks:
      - [nuswide_text, imagenet_decaf6]
      - [reuters_en, reuters_sp]
      - [amazon_surf, caltech_decaf6]
    methods: [svmt, nnt, self_training, label_spreading, shfa, cdls, ddacl, tnt, stn, ssan, jmea,
      ktf, naf, graph_self_training]
