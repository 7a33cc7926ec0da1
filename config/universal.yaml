# The experiments of S-UAN's paper, on frozen ResNet-50 features. Give a study
# `backbone: resnet50.tv_in1k` to tune the network on the images, as the paper does.
name: universal
trials: 3

# The methods' defaults are the paper's for Office-31. These are its settings for the others.
estimators:
  source_only: &lengths
    settings_by_target: &by_target
      officehome_art: &office_home {steps: 40000, horizon: 0.25}
      officehome_clipart: *office_home
      officehome_product: *office_home
      officehome_real: *office_home
      visda_real: {steps: 30000, horizon: 0.3333}
      caltech256: &imagenet {steps: 200000, horizon: 0.05, batch_size: 30}
      imagenet_validation: *imagenet
  source_only_normalised: *lengths
  dann: *lengths
  osbp: *lengths
  ovanet: *lengths
  uan:
    settings_by_target:
      <<: *by_target
      officehome_art: &uan_office_home {steps: 40000, horizon: 0.25, learning_rate: 0.01}
      officehome_clipart: *uan_office_home
      officehome_product: *uan_office_home
      officehome_real: *uan_office_home
  suan:
    settings_by_target:
      <<: *by_target
      officehome_art: &suan_office_home {steps: 40000, horizon: 0.25, w0: 0}
      officehome_clipart: *suan_office_home
      officehome_product: *suan_office_home
      officehome_real: *suan_office_home
      caltech256: &suan_imagenet {steps: 200000, horizon: 0.05, batch_size: 30, w0: 0}
      imagenet_validation: *suan_imagenet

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
      VisDA-2017:
        tasks: [&visda [visda_synthetic, visda_real]]
        split: visda2017
      ImageNet-Caltech:
        tasks: [&imagenet_to_caltech [imagenet_train, caltech256], [caltech256, imagenet_validation]]
        split: imagenet_caltech
  uda_w0:
    benchmarks: {Office-31: *office31}
  uda_analysis:
    <<: &amazon_to_dslr
      task: [office31_amazon, office31_dslr]
      split: office31
    fig08: {task: *imagenet_to_caltech, split: imagenet_caltech}
    fig12: {task: *visda, split: visda2017}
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
