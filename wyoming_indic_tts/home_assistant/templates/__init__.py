"""Work out everything that a template of Home Assistant's can say, without knowing the state of the home."""
