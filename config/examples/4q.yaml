# Paper A's sweep on the half of the 4Q data set that the figures in docs/results.md use.
# It is downloaded, unless you name the folder that holds your copy:
#   snakemake --cores 2 --configfile config/examples/4q.yaml --config 'datasets={4q-half: {path: FOLDER}}'
experiments:
  - name: 4q
    dataset: 4q-half
    recipe: audio-words
    bagging: [intra, inter]
    K: [1, 5, 10, 15]
    q: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
