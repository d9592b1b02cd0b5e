"""The processes in which engines run, and the queues in front of them."""
