"""What a running server does between requests."""
