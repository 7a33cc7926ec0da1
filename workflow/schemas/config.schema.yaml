$schema: https://json-schema.org/draft/2020-12/schema
description: A config of the shda workflow. config/README.md explains each key.
type: object
additionalProperties: false
required: [name, studies]

# Parts that the keys below reuse, through YAML anchors.
parts:
  - &count {type: integer, minimum: 1}
  - &size {type: integer, minimum: 0}
  - &text {type: string, minLength: 1}
  - &names {type: array, items: *text, minItems: 1, uniqueItems: true}
  - &counts {type: array, items: *count, minItems: 1, uniqueItems: true}
  - &pair {type: array, items: *text, minItems: 2, maxItems: 2}
  - &pairs {type: array, items: *pair, minItems: 1, uniqueItems: true}
  - &labelled {anyOf: [*count, {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}]}
  - &closed {type: object, additionalProperties: false}
  - &study {methods: *names, trials: {<<: *count, maximum: 1000}}
  - &orders {type: [integer, "null"], minimum: 1, maximum: 1000, default: null}
  - &on_tasks {<<: *closed, required: [tasks], properties: {<<: *study, tasks: *pairs}}
  - &group {anyOf: [*size, {type: array, items: {type: [string, integer]}}]}
  - &benchmarks
    <<: *closed
    required: [benchmarks]
    properties: &benchmark_keys
      <<: *study
      benchmarks:
        type: object
        minProperties: 1
        additionalProperties:
          <<: *closed
          required: [split]
          oneOf: [{required: [domains]}, {required: [tasks]}]
          properties: {domains: {<<: *names, minItems: 2}, tasks: *pairs, split: *text}
  - &sweep
    <<: *closed
    required: [task, split, sizes]
    properties:
      <<: *study
      task: *pair
      split: *text
      sizes: {type: array, minItems: 1, items: {type: array, items: *size, minItems: 3, maxItems: 3}}

properties:
  name:
    description: letters, digits, spaces and . _ - (and not "cache")
    type: string
    pattern: '^(?![Cc][Aa][Cc][Hh][Ee]$)\w[\w .-]{0,99}$'
  trials: {<<: *count, maximum: 1000, default: 10}
  trials_per_job: {<<: *count, default: 10}
  threads: {<<: *count, default: 1}
  device: {enum: [auto, cpu, cuda], default: auto}
  jobs_per_gpu: {<<: *count, default: 4}
  precision: {enum: [auto, float32, bfloat16], default: auto}
  margin: {type: number, exclusiveMinimum: 0, default: 1.0}
  alpha: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 0.5, default: 0.05}
  noise_rows: {<<: *count, default: 100}
  release: {type: [string, "null"], default: null}
  methods:
    <<: *names
    default: [svmt, nnt, shfa, cdls, ddacl, tnt, stn, ssan, jmea, graph_self_training]
  also: {type: array, items: *text, default: []}
  skip_benchmarks: {type: array, items: *text, default: []}
  universal_methods:
    <<: *names
    default: [source_only, dann, osbp, uan, suan, ovanet, open_prototypes]

  estimators:
    type: object
    default: {}
    additionalProperties:
      <<: *closed
      properties:
        class: *text
        label: *text
        uses_source: {type: boolean}
        gpu: {type: boolean}
        settings: {type: object}
        settings_by_target: {type: object, additionalProperties: {type: object}}

  files:
    type: object
    default: {}
    propertyNames: {pattern: '^\w[\w .-]*$'}
    additionalProperties:
      <<: *closed
      required: [urls, checksum]
      properties:
        urls: {type: array, items: *text}
        checksum: {type: string, pattern: "^(sha256:[0-9a-f]{64}|git-blob:[0-9a-f]{40})$"}

  datasets:
    type: object
    default: {}
    propertyNames: {not: {const: noise}}
    additionalProperties:
      <<: *closed
      properties:
        path: *text
        file: *text
        from: *text
        digits: {enum: [pixels, profiles, spectrum, faded]}
        release: *text
        ready: *text
        images: {<<: *closed, properties: {backbone: *text, folder: *text, classes: *names}}
        features: *text
        labels: *text
        cell: *size
        id_columns: {type: array, items: *text}
        where: {type: object, additionalProperties: *text}
        format: *text
        pca: *count
        rows: {type: array, prefixItems: [*size, {type: [integer, "null"], minimum: 1}], minItems: 2, maxItems: 2}
        shuffle: {type: boolean}
        label: *text
        labelled: *labelled
        shape: {type: array, items: *count, minItems: 3, maxItems: 3}
        nonzero: {type: number, exclusiveMinimum: 0, maximum: 1}

  class_splits:
    type: object
    default: {}
    additionalProperties:
      <<: *closed
      properties: {common: *group, source_private: *group, target_private: *group}

  studies:
    <<: *closed
    minProperties: 1
    properties:
      comparison: *on_tasks
      text_vs_noise: *on_tasks
      control: *on_tasks
      permutation:
        <<: *on_tasks
        properties: {<<: *study, tasks: *pairs, orders: *orders}
      cross_dataset:
        <<: *closed
        required: [sources]
        properties:
          <<: *study
          sources: {type: object, minProperties: 1, additionalProperties: *names}
      injection:
        <<: *on_tasks
        properties:
          <<: *study
          tasks: *pairs
          alphas:
            type: array
            minItems: 1
            items: {type: number, minimum: 0, maximum: 1}
            default: [0, 0.2, 0.4, 0.6, 0.8, 1]
          unit_rows: {type: boolean, default: false}
      noise_scale:
        <<: *closed
        required: [targets]
        properties:
          <<: *study
          targets: *names
          deltas:
            type: array
            minItems: 1
            items: &positive {type: number, exclusiveMinimum: 0}
            default: [0.2, 0.4, 0.6, 0.8, 1.0]
      noise_count:
        <<: *closed
        required: [targets]
        properties:
          <<: *study
          targets: *names
          rows: {<<: *counts, default: [300, 400, 500, 600, 700]}
      noise_width:
        <<: *closed
        required: [targets]
        properties:
          <<: *study
          targets: *names
          rows: {<<: *count, default: 500}
          widths: {<<: *counts, default: [100, 200, 300, 400, 500]}
      noise_distribution:
        <<: *closed
        required: [targets]
        properties:
          <<: *study
          targets: *names
          distributions:
            <<: *names
            items: {enum: [gaussian, uniform, laplace]}
            default: [gaussian, uniform, laplace]
      ktf:
        <<: *closed
        required: [targets]
        properties:
          targets: *names
          methods: {const: [nnt, ktf], default: [nnt, ktf]}
          trials: {const: 1, default: 1}
          deltas:
            <<: *closed
            default: {}
            properties:
              first: {<<: *positive, default: 0.05}
              step: {<<: *positive, default: 0.1}
              count: {<<: *count, maximum: 10000, default: 100}
          rows: {type: array, items: *count, minItems: 2, maxItems: 2, default: [100, 1000]}
          record_every: {<<: *count, default: 10}
          shown_delta: {<<: *positive, default: 1.05}
          shown_steps: {<<: *counts, default: [1, 200, 400, 600]}
      homogeneous:
        <<: *closed
        required: [domains]
        properties:
          <<: *study
          methods: {<<: *names, default: [hocn_without_source, hocn]}
          domains: *names
          orders: *orders
          labelled: {<<: *labelled, default: 0.01}
      uda_tasks: *benchmarks
      uda_w0:
        <<: *benchmarks
        properties: {<<: *benchmark_keys, methods: {<<: *names, default: [suan, suan_w0_0]}}
      uda_analysis:
        <<: *closed
        required: [task, split]
        properties: {<<: *study, task: *pair, split: *text, stands_in: {type: boolean, default: true}}
      uda_private: *sweep
      uda_common: *sweep
      uda_target_size: *sweep
      uda_overlap: *sweep
