"""Cutting text, as it arrives, into sentences, tags and breaks."""
