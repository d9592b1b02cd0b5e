"""What to download, where it is kept, and whether this machine can run it."""
