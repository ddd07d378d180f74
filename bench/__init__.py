"""pixfuse timed beside its peers, on the same data in one run. README.md here is the guide."""
