$schema: https://json-schema.org/draft/2020-12/schema
title: Top level
type: object
additionalProperties: false
required: [experiments]
properties:
  seed:
    description: Seeds the folds, and is each experiment's seed for dictionaries and draws.
    $ref: "#/$defs/seed"
  datasets:
    description: Data sets by name. Defining one runs nothing, and a built-in one needs no entry.
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/dataset"}
    default: {}
  recipes:
    description: Your own recipes by name.
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/recipe"}
    default: {}
  experiments:
    description: What to run. Your list replaces the demo's.
    type: array
    minItems: 1
    items: {$ref: "#/$defs/experiment"}

$defs:
  name:
    description: a name of letters, digits, `.`, `_` and `-`
    type: string
    pattern: "^\\w[\\w.-]{0,79}$"

  dataset:
    title: A data set
    type: object
    additionalProperties: false
    properties:
      audio: {description: A folder of audio files., type: string}
      precomputed:
        description: In place of `audio`, a folder of per-clip arrays or a table with a row a clip.
        type: string
      tags: {description: The tag file. A dictionary corpus needs none., type: string}
      columns: {description: Which columns of the tag file to read., $ref: "#/$defs/columns"}
      min_clips:
        description: Keep the tags that are on at least this many clips; 2 if left out.
        type: integer
        minimum: 1
      vocabulary:
        description: In place of `min_clips`, the tags to keep, or a file with one a line.
        type: [array, string]
        items: {type: string}
      folds:
        description: The number of folds, 5 if left out, or a file of fixed splits.
        type: [integer, string]
        minimum: 2
        maximum: 100
      path: {description: Your own copy of a built-in data set., type: string}
      mirror: {description: A base URL that replaces a built-in data set's hosts., type: string}
      checksums:
        description: File name to hash, in place of a built-in data set's own.
        type: object
        additionalProperties: {type: string}
      clips:
        description: How many clips the synthetic `demo` data set has; 120 if left out.
        type: integer
        minimum: 24

  columns:
    title: A data set's `columns`
    type: object
    additionalProperties: false
    properties:
      clip:
        description: The column that names the clip. A number is a position, from 0.
        type: [string, integer]
      tags:
        description: The column, or columns, of tags.
        type: [string, integer, array]
        items: {type: [string, integer]}
      group:
        description: The column whose clips stay in one fold; null for random folds.
        type: [string, integer, "null"]
      separator: {description: What separates the tags within a cell., type: [string, "null"]}

  experiment:
    title: An experiment
    type: object
    additionalProperties: false
    required: [name, dataset]
    properties:
      name: {description: Names its folder and its rows., $ref: "#/$defs/name"}
      dataset: {description: One of `datasets` or a built-in one., type: string}
      recipe:
        description: "`audio-words`, `echonest`, `mirex2009`, `fusion`, `embeddings` or your own."
        type: string
        default: audio-words
      bagging:
        description: The baggings to run beside the baseline.
        type: array
        items: {enum: [intra, inter]}
        default: []
      K:
        description: Numbers of bags.
        type: array
        minItems: 1
        items: {type: integer, minimum: 1, maximum: 1000}
        default: [15]
      q:
        description: Shares of the instances (intra) or of the clips (inter) in a bag.
        type: array
        minItems: 1
        items: {type: number, exclusiveMinimum: 0, maximum: 1}
        default: [0.6]
      replace: {description: Draw with replacement., $ref: "#/$defs/replace"}
      repeats:
        description: How many times to draw anew, with the same folds and dictionary.
        type: integer
        minimum: 1
        maximum: 1000
        default: 1
      solver:
        description: "`reference` runs SPAMS and LIBLINEAR."
        enum: [fast, reference]
        default: fast
      set:
        description: "Overrides of the recipe, such as `classifier.C: 1`."
        type: object
        default: {}
      sweep:
        description: More axes, each a list of values for a recipe key, `replace` or `seed`.
        type: object
        additionalProperties: {type: array, minItems: 1}
        default: {}
      export:
        description: Also write a model from all clips; true for the baseline, or a cell.
        type: [boolean, object]
        additionalProperties: false
        required: [bagging, K, q]
        properties:
          bagging: {enum: [intra, inter]}
          K: {type: integer, minimum: 1, maximum: 1000}
          q: {type: number, exclusiveMinimum: 0, maximum: 1}
        default: false

  recipe:
    title: A recipe
    type: object
    additionalProperties: false
    required: [features, classifier]
    properties:
      features: {description: A `kind` of features and its settings., type: object}
      pooling:
        description: >-
          How instances become a vector. All but `sum-sqrt` are then z-scored; `segments` keeps each
          instance as a row. If left out, `sum-sqrt` for audio words and `mean-std` for the rest.
        $ref: "#/$defs/pooling"
      classifier: {description: A `kind` of classifier and its settings., type: object}

  seed: {type: integer, minimum: 0, maximum: 4294967295, default: 0}
  replace: {type: boolean, default: true}
  pooling: {enum: [sum-sqrt, mean-std, mean, segments]}
  normalise:
    description: Trim the silence around each clip and scale it to one level.
    type: boolean
    default: false
  z_limit:
    description: Z-scores are cut off at this size, so that outliers do not rule; null for plain ones.
    type: [number, "null"]
    exclusiveMinimum: 0
    default: 3.0
  cost:
    description: "`auto` or a number above 0"
    anyOf: [{const: auto}, {type: number, minimum: 1.0e-9, maximum: 1.0e+9}]
    default: auto

  features.audio-words:
    title: "`features: {kind: audio-words}`"
    type: object
    additionalProperties: false
    properties:
      atoms:
        {description: The dictionary's size., type: integer, minimum: 2, maximum: 16384, default: 1024}
      corpus:
        description: >-
          What the dictionary learns from: a data set, a folder, or null for each fold's training
          clips. Of a list, the first that can be had is used and reported as a stand-in.
        type: [string, array, "null"]
        minItems: 1
        items: {type: [string, "null"]}
        default: null
      rate: {description: Samples a second., type: integer, minimum: 4000, maximum: 96000, default: 22050}
      window:
        {description: Samples a frame; frames overlap by half., type: integer, minimum: 64, maximum: 8192, default: 1024}
      bands:
        {description: Mel bands; null keeps every bin., type: [integer, "null"], minimum: 4, maximum: 512, default: null}
      top:
        description: The highest mel band's upper edge in Hz; null for half the rate.
        type: [number, "null"]
        minimum: 1000
        default: null
      floor:
        {description: Added to the power before the log., type: number, minimum: 1.0e-30, default: 1.0e-8}
      normalise: {$ref: "#/$defs/normalise"}
      stack:
        {description: Frames an instance; stacks overlap by half., type: integer, minimum: 1, maximum: 128, default: 4}
      variance:
        {description: The share that PCA keeps., type: number, exclusiveMinimum: 0, maximum: 1, default: 0.9}
      penalty:
        {description: "The lasso's penalty, in units of 1/sqrt(m).", type: number, minimum: 0.01, default: 1.0}
      sample:
        {description: Stacks that PCA and the dictionary learn from., type: integer, minimum: 100, maximum: 1000000, default: 30000}
      passes:
        {description: Passes of dictionary learning over them., type: number, minimum: 0, maximum: 1000, default: 2.0}
      learner:
        description: The solver that learns the dictionary, if not the experiment's.
        enum: [fast, reference, null]
        default: null
      share:
        description: The share of each clip's stacks to encode, drawn without replacement.
        type: number
        exclusiveMinimum: 0
        maximum: 1
        default: 1.0

  features.open-echonest:
    title: "`features: {kind: open-echonest}`"
    type: object
    additionalProperties: false
    properties:
      normalise: {$ref: "#/$defs/normalise"}

  features.mirex:
    title: "`features: {kind: mirex}`"
    type: object
    additionalProperties: false
    properties:
      segmentation: {description: Cut clips at the novelty curve's peaks., type: boolean, default: true}
      normalise: {$ref: "#/$defs/normalise"}

  features.texture:
    title: "`features: {kind: texture}`"
    type: object
    additionalProperties: false
    properties:
      normalise: {$ref: "#/$defs/normalise"}

  features.embeddings:
    title: "`features: {kind: embeddings}`"
    type: object
    additionalProperties: false
    properties:
      model:
        {description: A Hugging Face name or a local folder., type: string, default: openai/whisper-tiny}
      layers:
        description: The layers whose states are joined. None after the last of them is run.
        type: array
        minItems: 1
        items: {type: integer, minimum: 0}
        default: [2]
      instance_seconds:
        {description: Frames are averaged over this span; 0 keeps each., type: number, minimum: 0, default: 0.2}
      trust_remote_code:
        {description: Allow the model's own Python code to run., type: boolean, default: false}
      normalise: {$ref: "#/$defs/normalise"}

  features.plugin:
    title: '`features: {kind: "module:function"}`'
    type: object
    additionalProperties: false
    properties:
      rate: {description: Samples a second., type: integer, minimum: 1000, maximum: 192000, default: 22050}
      options: {description: Keyword arguments for the function., type: object, default: {}}
      normalise: {$ref: "#/$defs/normalise"}

  features.combined:
    title: "`features: {kind: combined}`"
    type: object
    additionalProperties: false
    required: [parts]
    properties:
      parts:
        description: >-
          Features by name, whose pooled vectors are joined. Each may have its own `pooling`;
          null removes a part.
        type: object
        minProperties: 1
        additionalProperties: {type: [object, "null"]}

  classifier.svm:
    title: "`classifier: {kind: svm}`"
    type: object
    additionalProperties: false
    properties:
      C: {description: The weight of the loss; a number serves both layers., $ref: "#/$defs/cost"}
      stacking: {description: Add the second layer., type: boolean, default: true}
      z_limit: {$ref: "#/$defs/z_limit"}

  classifier.ensemble:
    title: "`classifier: {kind: ensemble}`"
    type: object
    additionalProperties: false
    properties:
      C: {description: The SVMs' C; `auto` chooses one per tag., $ref: "#/$defs/cost"}
      stumps:
        description: AdaBoost's rounds; `auto` chooses from 10 to 200 per tag.
        anyOf: [{const: auto}, {type: integer, minimum: 1, maximum: 10000}]
        default: auto
      learning_rate:
        description: Scales each stump's vote; 1 is textbook AdaBoost.
        type: number
        exclusiveMinimum: 0
        maximum: 1
        default: 0.5
      combine:
        description: Average the members' ranks or probabilities, or use one member alone.
        enum: [rank, probability, svm, adaboost]
        default: rank
      z_limit: {$ref: "#/$defs/z_limit"}

  classifier.kernel:
    title: "`classifier: {kind: kernel}`"
    type: object
    additionalProperties: false
    properties:
      ridge:
        description: The weight of the penalty.
        anyOf: [{const: auto}, {type: number, minimum: 0.01}]
        default: auto
      sharing:
        description: How much of correlated tags' scores is added to a tag's own; 0 for none.
        anyOf: [{const: auto}, {type: number, minimum: 0}]
        default: auto
      landmarks:
        description: With more training rows than this, the kernel is approximated on this many.
        type: integer
        minimum: 10
        maximum: 20000
        default: 3000
      z_limit: {$ref: "#/$defs/z_limit"}
