# Written by docs/configuration.py from the settings classes.
$schema: https://json-schema.org/draft/2020-12/schema
$defs:
  Columns:
    additionalProperties: false
    description: Which columns of the tag files to read. A number is a position, from 0.
    properties:
      clip:
        anyOf:
        - {type: string}
        - {type: integer}
        - {type: 'null'}
        default: null
        description: The column that names the clip.
        title: Clip
      tags:
        default: []
        description: The column, or columns, of tags.
        items:
          anyOf:
          - {type: string}
          - {type: integer}
        title: Tags
        type: array
      group:
        anyOf:
        - {type: string}
        - {type: integer}
        - {type: 'null'}
        default: null
        description: The column whose clips stay in one fold; null for random folds.
        title: Group
      separator:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: What separates the tags within a cell; null never splits.
        title: Separator
      ignore:
        default: []
        description: Columns to pass over.
        items:
          anyOf:
          - {type: string}
          - {type: integer}
        title: Ignore
        type: array
    title: A data set's `columns`
    type: object
  DataSetSettings:
    additionalProperties: false
    description: The user's own data set, or options for a built-in one.
    properties:
      audio:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: A folder of audio files.
        title: Audio
      precomputed:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: In place of `audio`, a folder of arrays or a table with a row a clip.
        title: Precomputed
      tags:
        default: []
        description: The tag file, or several. A dictionary corpus needs none.
        items: {type: string}
        title: Tags
        type: array
      folders: {default: false, description: Take the name of each folder directly under `audio` for a
          tag., title: Folders, type: boolean}
      metadata:
        default: []
        description: Fields of the audio files' own tags to read, such as genre and mood.
        items: {type: string}
        title: Metadata
        type: array
      blank:
        default: unknown
        description: What it means that a clip has no tag in a column, field or folder.
        enum: [unknown, negative]
        title: Blank
        type: string
      encoding:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: The tag files' encoding, if not UTF-8, UTF-16 or Windows-1252.
        title: Encoding
      columns: {$ref: '#/$defs/Columns', description: Which columns of the tag files to read.}
      min_clips: {default: 2, description: Keep the tags that are on this many clips., minimum: 1, title: Min
          Clips, type: integer}
      vocabulary:
        anyOf:
        - items: {}
          type: array
        - {type: string}
        - {type: 'null'}
        default: null
        description: In place of `min_clips`, the tags to keep, or a file with one a line.
        title: Vocabulary
      folds:
        anyOf:
        - {maximum: 100, minimum: 2, type: integer}
        - {type: string}
        default: 5
        description: The number of folds, or a file of fixed splits.
        title: Folds
      path:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: Your own copy of a built-in data set.
        title: Path
      mirror:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: A base URL that replaces a built-in data set's hosts.
        title: Mirror
      checksums:
        additionalProperties: {type: string}
        default: {}
        description: File name to hash, in place of a built-in data set's own.
        title: Checksums
        type: object
      clips: {default: 120, description: How many clips the synthetic `demo` data set has., maximum: 100000,
        minimum: 24, title: Clips, type: integer}
    title: A data set
    type: object
  ExperimentSettings:
    additionalProperties: false
    properties:
      name: {description: Names its folder and its rows., pattern: '^\w[\w.-]{0,79}$', title: 'a name
          of letters, digits, `.`, `_` and `-`', type: string}
      label:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: Its name in tables and figures, if not `name`.
        title: Label
      dataset: {description: One of `datasets` or a built-in one., title: Dataset, type: string}
      recipe: {default: audio-words, description: 'A built-in recipe, or one of `recipes`.', title: Recipe,
        type: string}
      bagging:
        default: []
        description: The baggings to run beside the baseline.
        items:
          enum: [intra, inter]
          type: string
        title: Bagging
        type: array
      K:
        default: [15]
        description: Numbers of bags.
        items: {maximum: 1000, minimum: 1, type: integer}
        minItems: 1
        title: K
        type: array
      q:
        default: [0.6]
        description: Shares of the instances (intra) or of the clips (inter) in a bag.
        items: {exclusiveMinimum: 0, maximum: 1, type: number}
        minItems: 1
        title: Q
        type: array
      replace: {default: true, description: Draw with replacement., title: Replace, type: boolean}
      repeats: {default: 1, description: 'How many times to draw anew, with the same folds and dictionary.',
        maximum: 1000, minimum: 1, title: Repeats, type: integer}
      solver:
        default: fast
        description: '`reference` runs SPAMS and LIBLINEAR.'
        enum: [fast, reference]
        title: Solver
        type: string
      set:
        additionalProperties: true
        default: {}
        description: 'Overrides of the recipe, such as `classifier.C: 1`.'
        title: Set
        type: object
      sweep:
        additionalProperties:
          items: {}
          minLength: 1
          type: array
        default: {}
        description: More axes, each a list of values for a recipe key, `replace` or `seed`.
        title: Sweep
        type: object
      train_share:
        default: []
        description: 'A learning curve: also train on these shares of each fold''s groups.'
        items: {exclusiveMinimum: 0, maximum: 1, type: number}
        title: Train Share
        type: array
      test_on:
        default: []
        description: Also train the baseline on all clips, and score it on these data sets.
        items: {type: string}
        title: Test On
        type: array
      degrade:
        default: []
        description: 'Also score the baseline on degraded test clips: `noise-15` (dB SNR), `gain-12` (dB
          down), `mp3-64` (kbit/s), `lowpass-4000` (Hz).'
        items: {pattern: '^(noise|gain|mp3|lowpass)-\d+(\.\d+)?$', title: 'noise-DB, gain-DB, mp3-KBITS
            or lowpass-HZ, such as noise-15', type: string}
        title: Degrade
        type: array
      export:
        anyOf:
        - {type: boolean}
        - {$ref: '#/$defs/ExportedCell'}
        default: false
        description: 'Also write a model from all clips: true for the baseline, or a cell such as `{bagging:
          intra, K: 15, q: 0.6}`.'
        title: Export
    required: [name, dataset]
    title: An experiment
    type: object
  ExportedCell:
    additionalProperties: false
    properties:
      bagging:
        enum: [intra, inter]
        title: Bagging
        type: string
      K: {maximum: 1000, minimum: 1, title: K, type: integer}
      q: {exclusiveMinimum: 0, maximum: 1, title: Q, type: number}
    required: [bagging, K, q]
    title: ExportedCell
    type: object
  RecipeSettings:
    additionalProperties: false
    description: A recipe as it is written. Its two sections are checked by the classes of their kinds.
    properties:
      features: {additionalProperties: true, description: A `kind` of features and its settings., title: Features,
        type: object}
      pooling:
        anyOf:
        - enum: [sum-sqrt, mean-std, mean, segments]
          type: string
        - {type: 'null'}
        default: null
        description: How instances become a vector. All but `sum-sqrt` are then z-scored; `segments` keeps
          each instance as a row. If left out, `sum-sqrt` for audio words and `mean-std` for the rest.
        title: Pooling
      classifier: {additionalProperties: true, description: A `kind` of classifier and its settings.,
        title: Classifier, type: object}
    required: [features, classifier]
    title: A recipe
    type: object
  features.audio-words:
    additionalProperties: false
    description: 'Sparse codes of stacked, whitened frames: by default, of log power spectra.'
    properties:
      kind: {title: Kind, type: string}
      normalise: {default: false, description: Trim the silence around each clip and scale it to one level.,
        title: Normalise, type: boolean}
      seconds:
        anyOf:
        - {maximum: 86400, minimum: 1, type: number}
        - {type: 'null'}
        default: null
        description: Analyse at most this much of a clip, in evenly spaced excerpts; null for all.
        title: Seconds
      rate: {default: 22050, description: Samples a second., maximum: 96000, minimum: 4000, title: Rate,
        type: integer}
      window: {default: 1024, description: Samples a frame; frames overlap by half., maximum: 8192, minimum: 64,
        title: Window, type: integer}
      bands:
        anyOf:
        - {maximum: 512, minimum: 4, type: integer}
        - {type: 'null'}
        default: null
        description: Mel bands; null keeps every bin.
        title: Bands
      top:
        anyOf:
        - {minimum: 1000, type: number}
        - {type: 'null'}
        default: null
        description: The highest mel band's upper edge in Hz; null for half the rate.
        title: Top
      floor: {default: 1.0e-08, description: Added to the power before the log., minimum: 1.0e-30, title: Floor,
        type: number}
      atoms: {default: 1024, description: The dictionary's size., maximum: 16384, minimum: 2, title: Atoms,
        type: integer}
      stack: {default: 4, description: Frames an instance; stacks overlap by half., maximum: 128, minimum: 1,
        title: Stack, type: integer}
      variance: {default: 0.9, description: The share that PCA keeps., exclusiveMinimum: 0, maximum: 1,
        title: Variance, type: number}
      penalty: {default: 1.0, description: 'The lasso''s penalty, in units of 1/sqrt(m).', minimum: 0.01,
        title: Penalty, type: number}
      sample: {default: 30000, description: Stacks that PCA and the dictionary learn from., maximum: 1000000,
        minimum: 100, title: Sample, type: integer}
      passes: {default: 2.0, description: Passes of dictionary learning over them., maximum: 1000, minimum: 0,
        title: Passes, type: number}
      share: {default: 1.0, description: 'The share of each clip''s stacks to encode, drawn without replacement.',
        exclusiveMinimum: 0, maximum: 1, title: Share, type: number}
      frames:
        anyOf:
        - {additionalProperties: true, type: object}
        - {type: 'null'}
        default: null
        description: Another `kind` of features, or a plug-in, in place of the spectra.
        title: Frames
      corpus:
        anyOf:
        - items:
            anyOf:
            - {type: string}
            - {type: 'null'}
          minLength: 1
          type: array
        - {type: 'null'}
        default: null
        description: 'What the dictionary learns from: a data set, a folder, or null for each fold''s
          training clips. Of a list, the first that can be had is used and reported as a stand-in.'
        title: Corpus
      learner:
        anyOf:
        - enum: [fast, reference]
          type: string
        - {type: 'null'}
        default: null
        description: The solver that learns the dictionary, if not the experiment's.
        title: Learner
    required: [kind]
    title: AudioWords
    type: object
  features.spectrum:
    additionalProperties: false
    description: Log power spectra of half-overlapping frames.
    properties:
      kind: {title: Kind, type: string}
      normalise: {default: false, description: Trim the silence around each clip and scale it to one level.,
        title: Normalise, type: boolean}
      seconds:
        anyOf:
        - {maximum: 86400, minimum: 1, type: number}
        - {type: 'null'}
        default: null
        description: Analyse at most this much of a clip, in evenly spaced excerpts; null for all.
        title: Seconds
      rate: {default: 22050, description: Samples a second., maximum: 96000, minimum: 4000, title: Rate,
        type: integer}
      window: {default: 1024, description: Samples a frame; frames overlap by half., maximum: 8192, minimum: 64,
        title: Window, type: integer}
      bands:
        anyOf:
        - {maximum: 512, minimum: 4, type: integer}
        - {type: 'null'}
        default: null
        description: Mel bands; null keeps every bin.
        title: Bands
      top:
        anyOf:
        - {minimum: 1000, type: number}
        - {type: 'null'}
        default: null
        description: The highest mel band's upper edge in Hz; null for half the rate.
        title: Top
      floor: {default: 1.0e-08, description: Added to the power before the log., minimum: 1.0e-30, title: Floor,
        type: number}
    required: [kind]
    title: Spectrum
    type: object
  features.open-echonest:
    additionalProperties: false
    description: Twelve timbre and twelve pitch values for each segment between onsets.
    properties:
      kind: {title: Kind, type: string}
      normalise: {default: false, description: Trim the silence around each clip and scale it to one level.,
        title: Normalise, type: boolean}
      seconds:
        anyOf:
        - {maximum: 86400, minimum: 1, type: number}
        - {type: 'null'}
        default: null
        description: Analyse at most this much of a clip, in evenly spaced excerpts; null for all.
        title: Seconds
    required: [kind]
    title: OpenEchoNest
    type: object
  features.mirex:
    additionalProperties: false
    description: MIRtoolbox's features for each segment of a clip.
    properties:
      kind: {title: Kind, type: string}
      normalise: {default: false, description: Trim the silence around each clip and scale it to one level.,
        title: Normalise, type: boolean}
      seconds:
        anyOf:
        - {maximum: 86400, minimum: 1, type: number}
        - {type: 'null'}
        default: null
        description: Analyse at most this much of a clip, in evenly spaced excerpts; null for all.
        title: Seconds
      segmentation: {default: true, description: Cut clips at the novelty curve's peaks., title: Segmentation,
        type: boolean}
    required: [kind]
    title: Mirex
    type: object
  features.texture:
    additionalProperties: false
    description: Statistics of timbre, modulation, dynamics and harmony in three-second windows.
    properties:
      kind: {title: Kind, type: string}
      normalise: {default: false, description: Trim the silence around each clip and scale it to one level.,
        title: Normalise, type: boolean}
      seconds:
        anyOf:
        - {maximum: 86400, minimum: 1, type: number}
        - {type: 'null'}
        default: null
        description: Analyse at most this much of a clip, in evenly spaced excerpts; null for all.
        title: Seconds
    required: [kind]
    title: Texture
    type: object
  features.musicnn:
    additionalProperties: false
    description: A network trained to tag music. Each patch of three seconds is an instance.
    properties:
      kind: {default: musicnn, title: Kind, type: string}
      normalise: {default: false, description: Trim the silence around each clip and scale it to one level.,
        title: Normalise, type: boolean}
      seconds:
        anyOf:
        - {maximum: 86400, minimum: 1, type: number}
        - {type: 'null'}
        default: null
        description: Analyse at most this much of a clip, in evenly spaced excerpts; null for all.
        title: Seconds
      model:
        default: msd
        description: 'The network: trained on the Million Song Dataset or on MagnaTagATune.'
        enum: [msd, mtt]
        title: Model
        type: string
      layers:
        default: [penultimate]
        description: The layers to put side by side. `tags` is the network's 50 probabilities.
        items:
          enum: [penultimate, mean-pool, max-pool, tags]
          type: string
        minLength: 1
        title: Layers
        type: array
    title: Musicnn
    type: object
  features.embeddings:
    additionalProperties: false
    description: The hidden states of a pretrained audio model.
    properties:
      kind: {title: Kind, type: string}
      normalise: {default: false, description: Trim the silence around each clip and scale it to one level.,
        title: Normalise, type: boolean}
      seconds:
        anyOf:
        - {maximum: 86400, minimum: 1, type: number}
        - {type: 'null'}
        default: null
        description: Analyse at most this much of a clip, in evenly spaced excerpts; null for all.
        title: Seconds
      model: {default: openai/whisper-tiny, description: A Hugging Face name or a local folder. The default
          is a speech model., title: Model, type: string}
      revision:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: A commit, tag or branch on the hub; null for the main branch as it was when this
          machine first fetched it.
        title: Revision
      layers:
        anyOf:
        - items: {minimum: 0, type: integer}
          minLength: 1
          type: array
        - {type: 'null'}
        default: null
        description: The layers whose states are joined; null for the one that suits the model's family.
          None after the last of them is run.
        title: Layers
      instance_seconds: {default: 0.2, description: Frames are averaged over this span; 0 keeps each.,
        minimum: 0, title: Instance Seconds, type: number}
      trust_remote_code: {default: false, description: Allow the model's own Python code to run., title: Trust
          Remote Code, type: boolean}
      device: {default: auto, description: Where the model runs. `auto` takes a GPU if this machine has
          one; `cuda` also asks a cluster for one., pattern: '^(auto|cpu|mps|cuda(:\d+)?)$', title: 'auto,
          cpu, cuda, cuda:N or mps', type: string}
    required: [kind]
    title: Embeddings
    type: object
  features.combined:
    additionalProperties: false
    description: Several feature types, whose pooled vectors are joined.
    properties:
      kind: {title: Kind, type: string}
      parts:
        additionalProperties:
          anyOf:
          - {additionalProperties: true, type: object}
          - {type: 'null'}
        description: Features by name. Each may have its own `pooling`; null removes a part.
        minProperties: 1
        title: Parts
        type: object
      seconds:
        anyOf:
        - {maximum: 86400, minimum: 1, type: number}
        - {type: 'null'}
        default: null
        description: If given, every part's `seconds`.
        title: Seconds
    required: [kind, parts]
    title: Combined
    type: object
  features.module:function:
    additionalProperties: false
    description: Your own function of a clip's samples.
    properties:
      kind: {title: Kind, type: string}
      normalise: {default: false, description: Trim the silence around each clip and scale it to one level.,
        title: Normalise, type: boolean}
      seconds:
        anyOf:
        - {maximum: 86400, minimum: 1, type: number}
        - {type: 'null'}
        default: null
        description: Analyse at most this much of a clip, in evenly spaced excerpts; null for all.
        title: Seconds
      rate: {default: 22050, description: Samples a second., maximum: 192000, minimum: 1000, title: Rate,
        type: integer}
      options:
        additionalProperties: true
        default: {}
        description: Keyword arguments for the function.
        title: Options
        type: object
    required: [kind]
    title: Plugin
    type: object
  classifier.svm:
    additionalProperties: false
    description: A linear SVM per tag, and a second layer through which tags inform each other.
    properties:
      kind: {title: Kind, type: string}
      z_limit:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: 3.0
        description: Z-scores are cut off at this size, so that outliers do not rule; null for plain ones.
        title: Z Limit
      C:
        anyOf:
        - {const: auto, type: string}
        - {maximum: 1000000000.0, minimum: 1.0e-09, type: number}
        default: auto
        description: The weight of the loss; a number serves both layers.
        title: C
      stacking: {default: true, description: Add the second layer., title: Stacking, type: boolean}
    required: [kind]
    title: StackedSvm
    type: object
  classifier.ensemble:
    additionalProperties: false
    description: A linear SVM and AdaBoost on decision stumps for each tag.
    properties:
      kind: {title: Kind, type: string}
      z_limit:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: 3.0
        description: Z-scores are cut off at this size, so that outliers do not rule; null for plain ones.
        title: Z Limit
      C:
        anyOf:
        - {const: auto, type: string}
        - {maximum: 1000000000.0, minimum: 1.0e-09, type: number}
        default: auto
        description: The SVMs' C; `auto` chooses one per tag.
        title: C
      stumps:
        anyOf:
        - {const: auto, type: string}
        - {maximum: 10000, minimum: 1, type: integer}
        default: auto
        description: AdaBoost's rounds; `auto` chooses from 10 to 200 per tag.
        title: Stumps
      learning_rate: {default: 0.5, description: Scales each stump's vote; 1 is textbook AdaBoost., exclusiveMinimum: 0,
        maximum: 1, title: Learning Rate, type: number}
      combine:
        default: rank
        description: Average the members' ranks or probabilities, or use one member alone.
        enum: [rank, probability, svm, adaboost]
        title: Combine
        type: string
    required: [kind]
    title: Ensemble
    type: object
  classifier.kernel:
    additionalProperties: false
    description: Kernel ridge regression, with sharing between correlated tags.
    properties:
      kind: {title: Kind, type: string}
      z_limit:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: 3.0
        description: Z-scores are cut off at this size, so that outliers do not rule; null for plain ones.
        title: Z Limit
      shape:
        default: gaussian
        description: "The kernel of a distance d: exp(-d\xB2) or exp(-d)."
        enum: [gaussian, laplacian]
        title: Shape
        type: string
      ridge:
        anyOf:
        - {const: auto, type: string}
        - {minimum: 0.01, type: number}
        default: auto
        description: The weight of the penalty.
        title: Ridge
      sharing:
        anyOf:
        - {const: auto, type: string}
        - {minimum: 0, type: number}
        default: auto
        description: How much of correlated tags' scores is added to a tag's own; 0 for none.
        title: Sharing
      landmarks: {default: 3000, description: 'With more training rows than this, the kernel is approximated
          on this many.', maximum: 20000, minimum: 10, title: Landmarks, type: integer}
    required: [kind]
    title: KernelRidge
    type: object
  classifier.logistic:
    additionalProperties: false
    description: scikit-learn's `LogisticRegression` for each tag, on z-scores.
    properties:
      kind: {title: Kind, type: string}
      z_limit:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: 3.0
        description: Z-scores are cut off at this size, so that outliers do not rule; null for plain ones.
        title: Z Limit
      options:
        additionalProperties: true
        default: {}
        description: The class's keyword arguments.
        title: Options
        type: object
      tune:
        additionalProperties:
          items: {}
          minLength: 1
          type: array
        default: {}
        description: Arguments, each with the values among which the inner folds choose.
        title: Tune
        type: object
      C:
        anyOf:
        - {const: auto, type: string}
        - {maximum: 1000000000.0, minimum: 1.0e-09, type: number}
        default: auto
        description: The weight of the loss, unless `options` or `tune` has C.
        title: C
    required: [kind]
    title: Logistic
    type: object
  classifier.mlp:
    additionalProperties: false
    description: 'scikit-learn''s `MLPClassifier` on z-scores: by default 256 ReLU units, 30 epochs.'
    properties:
      kind: {title: Kind, type: string}
      z_limit:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: 3.0
        description: Z-scores are cut off at this size, so that outliers do not rule; null for plain ones.
        title: Z Limit
      options:
        additionalProperties: true
        default: {}
        description: The class's keyword arguments.
        title: Options
        type: object
      tune:
        additionalProperties:
          items: {}
          minLength: 1
          type: array
        default: {}
        description: Arguments, each with the values among which the inner folds choose.
        title: Tune
        type: object
    required: [kind]
    title: Perceptron
    type: object
  classifier.module:Class:
    additionalProperties: false
    description: Any scikit-learn classifier, or your own class with the same methods.
    properties:
      kind: {title: Kind, type: string}
      z_limit:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: 3.0
        description: Z-scores are cut off at this size, so that outliers do not rule; null for plain ones.
        title: Z Limit
      options:
        additionalProperties: true
        default: {}
        description: The class's keyword arguments.
        title: Options
        type: object
      tune:
        additionalProperties:
          items: {}
          minLength: 1
          type: array
        default: {}
        description: Arguments, each with the values among which the inner folds choose.
        title: Tune
        type: object
    required: [kind]
    title: OutsideClassifier
    type: object
additionalProperties: false
properties:
  seed: {default: 0, description: 'Seeds the folds, and is each experiment''s seed for dictionaries and
      draws.', exclusiveMaximum: 4294967296, minimum: 0, title: Seed, type: integer}
  datasets:
    default: {}
    description: Data sets by name. Defining one runs nothing, and a built-in one needs no entry.
    patternProperties:
      ^\w[\w.-]{0,79}$: {$ref: '#/$defs/DataSetSettings'}
    title: Datasets
    type: object
  recipes:
    default: {}
    description: Your own recipes by name.
    patternProperties:
      ^\w[\w.-]{0,79}$: {$ref: '#/$defs/RecipeSettings'}
    title: Recipes
    type: object
  experiments:
    description: What to run. Your list replaces the demo's.
    items: {$ref: '#/$defs/ExperimentSettings'}
    minItems: 1
    title: Experiments
    type: array
required: [experiments]
title: Top level
type: object
