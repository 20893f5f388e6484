"""Built-in data sets: where they come from and how their layouts are read."""
