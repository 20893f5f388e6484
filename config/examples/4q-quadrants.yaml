# One label a clip: the four quadrants of valence and arousal.
datasets:
  4q-half:
    path: ../shared/data/4q # your copy; leave it out to download one
    columns: {tags: Quadrant}
experiments:
  - {name: quadrants-musicnn, label: musicnn, dataset: 4q-half, recipe: musicnn}
  - {name: quadrants-fusion-musicnn, label: fusion-musicnn, dataset: 4q-half, recipe: fusion-musicnn}
