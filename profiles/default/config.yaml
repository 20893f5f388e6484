# After a killed run, carry on: redo the jobs that were cut short. The workflow holds its own lock,
# which ends with its process, in place of lock files that would outlive it.
rerun-incomplete: true
nolock: true
# Every job takes one core, so there is no packing problem to solve.
scheduler: greedy
# Jobs that need a GPU take turns.
resources:
  gpu: 1
