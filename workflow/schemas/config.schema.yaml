$defs:
  AnalysisOptions:
    additionalProperties: false
    description: Figures 8 and 12 take the paper's own tasks, if these are named and
      at hand.
    properties:
      backbone:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Backbone
      fig08:
        anyOf:
        - {$ref: '#/$defs/SplitTask'}
        - {type: 'null'}
        default: null
      fig12:
        anyOf:
        - {$ref: '#/$defs/SplitTask'}
        - {type: 'null'}
        default: null
      methods:
        anyOf:
        - items: {minLength: 1, type: string}
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
        title: Methods
      split: {minLength: 1, title: Split, type: string}
      stands_in: {default: true, title: Stands In, type: boolean}
      task:
        maxItems: 2
        minItems: 2
        prefixItems:
        - {minLength: 1, type: string}
        - {minLength: 1, type: string}
        title: Task
        type: array
      trials:
        anyOf:
        - {maximum: 1000, minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Trials
    required: [task, split]
    title: AnalysisOptions
    type: object
  Benchmark:
    additionalProperties: false
    properties:
      domains:
        anyOf:
        - items: {minLength: 1, type: string}
          minItems: 2
          type: array
        - {type: 'null'}
        default: null
        title: Domains
      split: {minLength: 1, title: Split, type: string}
      tasks:
        anyOf:
        - items:
            maxItems: 2
            minItems: 2
            prefixItems:
            - {minLength: 1, type: string}
            - {minLength: 1, type: string}
            type: array
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
        title: Tasks
    required: [split]
    title: Benchmark
    type: object
  BenchmarkOptions:
    additionalProperties: false
    properties:
      backbone:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Backbone
      benchmarks:
        additionalProperties: {$ref: '#/$defs/Benchmark'}
        minProperties: 1
        propertyNames: {minLength: 1}
        title: Benchmarks
        type: object
      methods:
        anyOf:
        - items: {minLength: 1, type: string}
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
        title: Methods
      trials:
        anyOf:
        - {maximum: 1000, minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Trials
    required: [benchmarks]
    title: BenchmarkOptions
    type: object
  BudgetOptions:
    additionalProperties: false
    properties:
      labelled:
        default: [1, 3, 5, 10]
        items: {exclusiveMinimum: 0, type: number}
        minItems: 1
        title: Labelled
        type: array
      methods:
        anyOf:
        - items: {minLength: 1, type: string}
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
        title: Methods
      tasks:
        items:
          maxItems: 2
          minItems: 2
          prefixItems:
          - {minLength: 1, type: string}
          - {minLength: 1, type: string}
          type: array
        minItems: 1
        title: Tasks
        type: array
      trials:
        anyOf:
        - {maximum: 1000, minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Trials
    required: [tasks]
    title: BudgetOptions
    type: object
  ClassSplit:
    additionalProperties: false
    description: Each group is a list of names, a number of the next free classes,
      or all that are left.
    properties:
      common:
        anyOf:
        - {minimum: 0, type: integer}
        - items: {type: string}
          type: array
        - {type: 'null'}
        default: null
        title: Common
      source_private:
        anyOf:
        - {minimum: 0, type: integer}
        - items: {type: string}
          type: array
        - {type: 'null'}
        default: null
        title: Source Private
      target_private:
        anyOf:
        - {minimum: 0, type: integer}
        - items: {type: string}
          type: array
        - {type: 'null'}
        default: null
        title: Target Private
    title: ClassSplit
    type: object
  CountOptions:
    additionalProperties: false
    properties:
      methods:
        anyOf:
        - items: {minLength: 1, type: string}
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
        title: Methods
      rows:
        default: [300, 400, 500, 600, 700]
        items: {minimum: 1, type: integer}
        minItems: 1
        title: Rows
        type: array
      targets:
        items: {minLength: 1, type: string}
        minItems: 1
        title: Targets
        type: array
      trials:
        anyOf:
        - {maximum: 1000, minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Trials
    required: [targets]
    title: CountOptions
    type: object
  CrossDatasetOptions:
    additionalProperties: false
    properties:
      methods:
        anyOf:
        - items: {minLength: 1, type: string}
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
        title: Methods
      sources:
        additionalProperties:
          items: {minLength: 1, type: string}
          minItems: 1
          type: array
        minProperties: 1
        propertyNames: {minLength: 1}
        title: Sources
        type: object
      trials:
        anyOf:
        - {maximum: 1000, minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Trials
    required: [sources]
    title: CrossDatasetOptions
    type: object
  DatasetEntry:
    additionalProperties: false
    properties:
      cell:
        anyOf:
        - {minimum: 0, type: integer}
        - {type: 'null'}
        default: null
        title: Cell
      decimal:
        anyOf:
        - enum: [., ',']
          type: string
        - {type: 'null'}
        default: null
        title: Decimal
      delimiter:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Delimiter
      digits:
        anyOf:
        - enum: [pixels, profiles, spectrum, faded]
          type: string
        - {type: 'null'}
        default: null
        title: Digits
      encoding:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Encoding
      features:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Features
      file:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: File
      format:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Format
      from:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: From
      id_columns:
        default: []
        items: {minLength: 1, type: string}
        title: Id Columns
        type: array
      images:
        anyOf:
        - {$ref: '#/$defs/Images'}
        - {type: 'null'}
        default: null
      items:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Items
      label:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Label
      labelled:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: null
        title: Labelled
      labels:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Labels
      merge_similar:
        anyOf:
        - {type: boolean}
        - {type: 'null'}
        default: null
        title: Merge Similar
      nonzero:
        anyOf:
        - {exclusiveMinimum: 0, maximum: 1, type: number}
        - {type: 'null'}
        default: null
        title: Nonzero
      optional: {default: false, title: Optional, type: boolean}
      path:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Path
      pca:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Pca
      ready:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Ready
      release:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Release
      rows:
        anyOf:
        - maxItems: 2
          minItems: 2
          prefixItems:
          - {minimum: 0, type: integer}
          - anyOf:
            - {minimum: 1, type: integer}
            - {type: 'null'}
          type: array
        - {type: 'null'}
        default: null
        title: Rows
      shape:
        anyOf:
        - maxItems: 3
          minItems: 3
          prefixItems:
          - {minimum: 1, type: integer}
          - {minimum: 1, type: integer}
          - {minimum: 1, type: integer}
          type: array
        - {type: 'null'}
        default: null
        title: Shape
      sheet:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Sheet
      shuffle: {default: false, title: Shuffle, type: boolean}
      unlabelled:
        anyOf:
        - items: {type: string}
          type: array
        - {type: string}
        default: []
        title: Unlabelled
      where:
        additionalProperties: {minLength: 1, type: string}
        default: {}
        title: Where
        type: object
    title: DatasetEntry
    type: object
  Deltas:
    additionalProperties: false
    properties:
      count: {default: 100, maximum: 10000, minimum: 1, title: Count, type: integer}
      first: {default: 0.05, exclusiveMinimum: 0, title: First, type: number}
      step: {default: 0.1, exclusiveMinimum: 0, title: Step, type: number}
    title: Deltas
    type: object
  DistributionOptions:
    additionalProperties: false
    properties:
      distributions:
        default: [gaussian, uniform, laplace]
        items: {type: string}
        minItems: 1
        title: Distributions
        type: array
      methods:
        anyOf:
        - items: {minLength: 1, type: string}
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
        title: Methods
      targets:
        items: {minLength: 1, type: string}
        minItems: 1
        title: Targets
        type: array
      trials:
        anyOf:
        - {maximum: 1000, minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Trials
    required: [targets]
    title: DistributionOptions
    type: object
  EstimatorEntry:
    additionalProperties: false
    properties:
      class:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Class
      gpu:
        anyOf:
        - {type: boolean}
        - {type: 'null'}
        default: null
        title: Gpu
      label:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Label
      predictions:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Predictions
      reads:
        default: []
        items: {minLength: 1, type: string}
        title: Reads
        type: array
      settings:
        additionalProperties: true
        default: {}
        title: Settings
        type: object
      settings_by_target:
        additionalProperties: {additionalProperties: true, type: object}
        default: {}
        title: Settings By Target
        type: object
      uses_source:
        anyOf:
        - {type: boolean}
        - {type: 'null'}
        default: null
        title: Uses Source
    title: EstimatorEntry
    type: object
  FigureSettings:
    additionalProperties: false
    properties:
      font_size:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: null
        title: Font Size
      formats:
        default: [png, pdf]
        items:
          enum: [png, pdf, svg, eps]
          type: string
        minItems: 1
        title: Formats
        type: array
      oracle: {default: false, title: Oracle, type: boolean}
      width:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: null
        title: Width
    title: FigureSettings
    type: object
  FileEntry:
    additionalProperties: false
    properties:
      checksum: {pattern: '^(sha256:[0-9a-f]{64}|git-blob:[0-9a-f]{40})$', title: Checksum,
        type: string}
      elsewhere:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Elsewhere
      size:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Size
      urls:
        items: {minLength: 1, type: string}
        title: Urls
        type: array
    required: [urls, checksum]
    title: FileEntry
    type: object
  HomogeneousOptions:
    additionalProperties: false
    properties:
      domains:
        items: {minLength: 1, type: string}
        minItems: 1
        title: Domains
        type: array
      labelled: {default: 0.01, exclusiveMinimum: 0, title: Labelled, type: number}
      methods:
        default: [hocn_without_source, hocn]
        items: {minLength: 1, type: string}
        minItems: 1
        title: Methods
        type: array
      orders:
        anyOf:
        - {maximum: 1000, minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Orders
      trials:
        anyOf:
        - {maximum: 1000, minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Trials
    required: [domains]
    title: HomogeneousOptions
    type: object
  Images:
    additionalProperties: false
    properties:
      backbone: {default: resnet50.tv_in1k, minLength: 1, title: Backbone, type: string}
      classes:
        anyOf:
        - items: {minLength: 1, type: string}
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
        title: Classes
      folder:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Folder
    title: Images
    type: object
  InjectionOptions:
    additionalProperties: false
    properties:
      alphas:
        default: [0, 0.2, 0.4, 0.6, 0.8, 1]
        items: {maximum: 1, minimum: 0, type: number}
        minItems: 1
        title: Alphas
        type: array
      methods:
        anyOf:
        - items: {minLength: 1, type: string}
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
        title: Methods
      tasks:
        items:
          maxItems: 2
          minItems: 2
          prefixItems:
          - {minLength: 1, type: string}
          - {minLength: 1, type: string}
          type: array
        minItems: 1
        title: Tasks
        type: array
      trials:
        anyOf:
        - {maximum: 1000, minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Trials
      unit_rows: {default: false, title: Unit Rows, type: boolean}
    required: [tasks]
    title: InjectionOptions
    type: object
  KTFOptions:
    additionalProperties: false
    properties:
      deltas:
        $ref: '#/$defs/Deltas'
        default: {count: 100, first: 0.05, step: 0.1}
      methods:
        default: [nnt, ktf]
        items: {type: string}
        title: Methods
        type: array
      record_every: {default: 10, minimum: 1, title: Record Every, type: integer}
      rows:
        default: [100, 1000]
        maxItems: 2
        minItems: 2
        prefixItems:
        - {minimum: 1, type: integer}
        - {minimum: 1, type: integer}
        title: Rows
        type: array
      shown_delta: {default: 1.05, exclusiveMinimum: 0, title: Shown Delta, type: number}
      shown_steps:
        default: [1, 200, 400, 600]
        items: {minimum: 1, type: integer}
        minItems: 1
        title: Shown Steps
        type: array
      targets:
        items: {minLength: 1, type: string}
        minItems: 1
        title: Targets
        type: array
      trials: {const: 1, default: 1, title: Trials, type: integer}
    required: [targets]
    title: KTFOptions
    type: object
  OnTasks:
    additionalProperties: false
    properties:
      methods:
        anyOf:
        - items: {minLength: 1, type: string}
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
        title: Methods
      tasks:
        items:
          maxItems: 2
          minItems: 2
          prefixItems:
          - {minLength: 1, type: string}
          - {minLength: 1, type: string}
          type: array
        minItems: 1
        title: Tasks
        type: array
      trials:
        anyOf:
        - {maximum: 1000, minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Trials
    required: [tasks]
    title: OnTasks
    type: object
  PermutationOptions:
    additionalProperties: false
    properties:
      methods:
        anyOf:
        - items: {minLength: 1, type: string}
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
        title: Methods
      orders:
        anyOf:
        - {maximum: 1000, minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Orders
      tasks:
        items:
          maxItems: 2
          minItems: 2
          prefixItems:
          - {minLength: 1, type: string}
          - {minLength: 1, type: string}
          type: array
        minItems: 1
        title: Tasks
        type: array
      trials:
        anyOf:
        - {maximum: 1000, minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Trials
    required: [tasks]
    title: PermutationOptions
    type: object
  ScaleOptions:
    additionalProperties: false
    properties:
      deltas:
        default: [0.2, 0.4, 0.6, 0.8, 1.0]
        items: {exclusiveMinimum: 0, type: number}
        minItems: 1
        title: Deltas
        type: array
      methods:
        anyOf:
        - items: {minLength: 1, type: string}
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
        title: Methods
      targets:
        items: {minLength: 1, type: string}
        minItems: 1
        title: Targets
        type: array
      trials:
        anyOf:
        - {maximum: 1000, minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Trials
    required: [targets]
    title: ScaleOptions
    type: object
  SizesOptions:
    additionalProperties: false
    properties:
      backbone:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Backbone
      methods:
        anyOf:
        - items: {minLength: 1, type: string}
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
        title: Methods
      sizes:
        items:
          maxItems: 3
          minItems: 3
          prefixItems:
          - {minimum: 0, type: integer}
          - {minimum: 0, type: integer}
          - {minimum: 0, type: integer}
          type: array
        minItems: 1
        title: Sizes
        type: array
      split: {minLength: 1, title: Split, type: string}
      task:
        maxItems: 2
        minItems: 2
        prefixItems:
        - {minLength: 1, type: string}
        - {minLength: 1, type: string}
        title: Task
        type: array
      trials:
        anyOf:
        - {maximum: 1000, minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Trials
    required: [task, split, sizes]
    title: SizesOptions
    type: object
  SplitTask:
    additionalProperties: false
    properties:
      split: {minLength: 1, title: Split, type: string}
      task:
        maxItems: 2
        minItems: 2
        prefixItems:
        - {minLength: 1, type: string}
        - {minLength: 1, type: string}
        title: Task
        type: array
    required: [task, split]
    title: SplitTask
    type: object
  Studies:
    additionalProperties: false
    properties:
      comparison: {$ref: '#/$defs/OnTasks', default: null}
      control: {$ref: '#/$defs/OnTasks', default: null}
      cross_dataset: {$ref: '#/$defs/CrossDatasetOptions', default: null}
      homogeneous: {$ref: '#/$defs/HomogeneousOptions', default: null}
      injection: {$ref: '#/$defs/InjectionOptions', default: null}
      ktf: {$ref: '#/$defs/KTFOptions', default: null}
      label_budget: {$ref: '#/$defs/BudgetOptions', default: null}
      noise_count: {$ref: '#/$defs/CountOptions', default: null}
      noise_distribution: {$ref: '#/$defs/DistributionOptions', default: null}
      noise_scale: {$ref: '#/$defs/ScaleOptions', default: null}
      noise_width: {$ref: '#/$defs/WidthOptions', default: null}
      permutation: {$ref: '#/$defs/PermutationOptions', default: null}
      sweep: {$ref: '#/$defs/SweepOptions', default: null}
      text_vs_noise: {$ref: '#/$defs/OnTasks', default: null}
      uda_analysis: {$ref: '#/$defs/AnalysisOptions', default: null}
      uda_common: {$ref: '#/$defs/SizesOptions', default: null}
      uda_overlap: {$ref: '#/$defs/SizesOptions', default: null}
      uda_private: {$ref: '#/$defs/SizesOptions', default: null}
      uda_target_size: {$ref: '#/$defs/SizesOptions', default: null}
      uda_tasks: {$ref: '#/$defs/BenchmarkOptions', default: null}
      uda_w0: {$ref: '#/$defs/W0Options', default: null}
    title: Studies
    type: object
  SweepOptions:
    additionalProperties: false
    properties:
      method: {minLength: 1, title: Method, type: string}
      settings:
        additionalProperties:
          items: {}
          minItems: 1
          type: array
        minProperties: 1
        propertyNames: {minLength: 1}
        title: Settings
        type: object
      tasks:
        items:
          maxItems: 2
          minItems: 2
          prefixItems:
          - {minLength: 1, type: string}
          - {minLength: 1, type: string}
          type: array
        minItems: 1
        title: Tasks
        type: array
      trials:
        anyOf:
        - {maximum: 1000, minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Trials
    required: [tasks, method, settings]
    title: SweepOptions
    type: object
  W0Options:
    additionalProperties: false
    properties:
      backbone:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Backbone
      benchmarks:
        additionalProperties: {$ref: '#/$defs/Benchmark'}
        minProperties: 1
        propertyNames: {minLength: 1}
        title: Benchmarks
        type: object
      methods:
        default: [suan, suan_w0_0]
        items: {minLength: 1, type: string}
        minItems: 1
        title: Methods
        type: array
      trials:
        anyOf:
        - {maximum: 1000, minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Trials
    required: [benchmarks]
    title: W0Options
    type: object
  WidthOptions:
    additionalProperties: false
    properties:
      methods:
        anyOf:
        - items: {minLength: 1, type: string}
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
        title: Methods
      rows: {default: 500, minimum: 1, title: Rows, type: integer}
      targets:
        items: {minLength: 1, type: string}
        minItems: 1
        title: Targets
        type: array
      trials:
        anyOf:
        - {maximum: 1000, minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Trials
      widths:
        default: [100, 200, 300, 400, 500]
        items: {minimum: 1, type: integer}
        minItems: 1
        title: Widths
        type: array
    required: [targets]
    title: WidthOptions
    type: object
additionalProperties: false
description: A config of the shda workflow.
properties:
  alpha: {default: 0.05, exclusiveMaximum: 0.5, exclusiveMinimum: 0, title: Alpha,
    type: number}
  also:
    default: []
    items: {minLength: 1, type: string}
    title: Also
    type: array
  class_pairs:
    additionalProperties:
      additionalProperties:
        additionalProperties: {minLength: 1, type: string}
        propertyNames: {minLength: 1}
        type: object
      type: object
    default: {}
    title: Class Pairs
    type: object
  class_splits:
    additionalProperties: {$ref: '#/$defs/ClassSplit'}
    default: {}
    title: Class Splits
    type: object
  datasets:
    additionalProperties: {$ref: '#/$defs/DatasetEntry'}
    default: {}
    title: Datasets
    type: object
  device:
    default: auto
    enum: [auto, cpu, cuda]
    title: Device
    type: string
  estimators:
    additionalProperties: {$ref: '#/$defs/EstimatorEntry'}
    default: {}
    title: Estimators
    type: object
  figures:
    $ref: '#/$defs/FigureSettings'
    default:
      font_size: null
      formats: [png, pdf]
      oracle: false
      width: null
  files:
    additionalProperties: {$ref: '#/$defs/FileEntry'}
    default: {}
    title: Files
    type: object
  jobs_per_gpu: {default: 4, minimum: 1, title: Jobs Per Gpu, type: integer}
  margin: {default: 1.0, exclusiveMinimum: 0, title: Margin, type: number}
  methods:
    default: [svmt, nnt, shfa, cdls, ddacl, tnt, stn, ssan, jmea, graph_self_training]
    items: {minLength: 1, type: string}
    minItems: 1
    title: Methods
    type: array
  name: {title: Name, type: string}
  noise_rows: {default: 100, minimum: 1, title: Noise Rows, type: integer}
  precision:
    default: auto
    enum: [auto, float32, bfloat16]
    title: Precision
    type: string
  release:
    anyOf:
    - {minLength: 1, type: string}
    - {type: 'null'}
    default: null
    title: Release
  skip_benchmarks:
    default: []
    items: {minLength: 1, type: string}
    title: Skip Benchmarks
    type: array
  skip_missing: {default: false, title: Skip Missing, type: boolean}
  studies: {$ref: '#/$defs/Studies'}
  threads: {default: 1, minimum: 1, title: Threads, type: integer}
  trials: {default: 10, maximum: 1000, minimum: 1, title: Trials, type: integer}
  trials_per_job: {default: 10, minimum: 1, title: Trials Per Job, type: integer}
  universal_methods:
    default: [source_only, dann, osbp, uan, suan, ovanet, open_prototypes]
    items: {minLength: 1, type: string}
    minItems: 1
    title: Universal Methods
    type: array
required: [name, studies]
title: Config
type: object
