"""The ``tagbag`` command."""
