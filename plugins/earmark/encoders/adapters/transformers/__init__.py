"""Models of the transformers library: each family's recipe and its fast path."""
