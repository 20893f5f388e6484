"""Audio words: stacks of frames, whitening, dictionary learning and sparse codes."""
