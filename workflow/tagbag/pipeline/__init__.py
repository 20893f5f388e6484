"""A recipe in memory: audio to instances, instances to a model, a model to probabilities."""
