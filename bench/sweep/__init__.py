"""The sweep: every operation, on each common format and size, beside the best peer."""
