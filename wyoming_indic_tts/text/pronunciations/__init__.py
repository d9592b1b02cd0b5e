"""A household's own spellings of names."""
