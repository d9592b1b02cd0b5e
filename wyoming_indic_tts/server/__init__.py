"""The Wyoming protocol: frames in, events out."""
