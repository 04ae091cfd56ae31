"""The layers and spectrograms that the fast paths share. None keeps state between calls."""
