"""Checks that a user can run on their own machine and the real models."""
