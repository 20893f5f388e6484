# snakemake --profile profiles/slurm --configfile my.yaml     (needs the `slurm` extra)
executor: slurm
jobs: 100
latency-wait: 60
default-resources:
  runtime: 240 # minutes; add slurm_account and slurm_partition here if your cluster wants them

# Jobs of a few seconds share a submission, and run side by side in it.
groups:
  inspect: inspect
  frame: frame
  frame_for_now: spectra
  read_features: precomputed
  dictionary: dictionary
  encode: encode
  tune: tune
  train: train
  evaluate: evaluate
group-components:
  inspect: 8
  frame: 8
  spectra: 8
  precomputed: 8
  dictionary: 5
  encode: 8
  tune: 5
  train: 8
  evaluate: 16
