"""Each language's facts and words."""
