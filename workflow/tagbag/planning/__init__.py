"""From a config to typed settings, the keys that name them, and the files to ask for."""
