"""The benchmark behind script/bench. docs/performance.md describes its method."""
