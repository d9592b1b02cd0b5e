"""The voice list, its ids, and the library of a household's own voices."""
