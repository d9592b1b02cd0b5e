"""Writing out everything in a sentence that is not yet a word."""
