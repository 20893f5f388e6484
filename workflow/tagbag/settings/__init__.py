"""Typed, frozen models of the config, and a key for each."""
