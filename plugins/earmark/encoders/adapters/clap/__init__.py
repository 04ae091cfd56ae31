"""CLAP, and the fast path for its audio encoder."""
