"""Feature types: each turns a recording into instances."""
