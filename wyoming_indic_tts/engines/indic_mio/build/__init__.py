"""What runs once on each machine: writing the graphs, and measuring them against the checkpoint."""
