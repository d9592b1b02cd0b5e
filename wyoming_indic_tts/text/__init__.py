"""The text front end: clean, choose the language, spell out and split."""
