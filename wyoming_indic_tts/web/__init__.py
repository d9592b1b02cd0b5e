"""The page on which a household hears and manages its voices."""
