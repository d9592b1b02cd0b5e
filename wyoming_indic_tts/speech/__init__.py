"""From a request to its audio: phrases, queue, worker processes, cache, pacing and standby."""
