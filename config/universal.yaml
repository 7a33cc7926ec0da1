# The experiments of S-UAN's paper, on frozen ResNet-50 features.
name: universal
trials: 3

estimators:
  suan:
    settings_by_target:
      officehome_art: &keep_all {w0: 0}
      officehome_clipart: *keep_all
      officehome_product: *keep_all
      officehome_real: *keep_all

studies:
  uda_tasks:
    methods: [source_only, source_only_normalised, dann, osbp, uan, suan, ovanet, open_prototypes]
    benchmarks:
      Office-31: &office31
        domains: [office31_amazon, office31_dslr, office31_webcam]
        split: office31
      Office-Home:
        domains: [officehome_art, officehome_clipart, officehome_product, officehome_real]
        split: officehome
  uda_w0:
    benchmarks: {Office-31: *office31}
  uda_analysis: &amazon_to_dslr
    task: [office31_amazon, office31_dslr]
    split: office31
  # Sizes are common, source-private and target-private classes.
  uda_private:
    <<: *amazon_to_dslr
    sizes: [[10, 21, 0], [10, 18, 3], [10, 15, 6], [10, 12, 9], [10, 9, 12], [10, 6, 15],
      [10, 3, 18], [10, 0, 21]]
  uda_common:
    <<: *amazon_to_dslr
    sizes: [[0, 15, 16], [5, 13, 13], [10, 10, 11], [15, 8, 8], [20, 5, 6], [25, 3, 3], [31, 0, 0]]
  uda_target_size:
    <<: *amazon_to_dslr
    sizes: [[10, 5, 0], [10, 5, 3], [10, 5, 5], [10, 5, 10], [10, 5, 15], [10, 5, 16]]
  uda_overlap:
    <<: *amazon_to_dslr
    sizes: [[0, 15, 15], [3, 12, 12], [6, 9, 9], [9, 6, 6], [12, 3, 3], [15, 0, 0]]
