"""From an audio file to samples and short-time spectra."""
