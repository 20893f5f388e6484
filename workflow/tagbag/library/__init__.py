"""What users do with a model and their music: search it, and write the results down."""
