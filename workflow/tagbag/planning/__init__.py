"""From a config to the graph of jobs that it needs."""
