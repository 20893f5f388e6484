"""From a folder and a tag file to clips, tags and folds."""
