"""Speech that is made ahead of time and stored. The rest of the program uses `facade.PreparedSpeech`."""
