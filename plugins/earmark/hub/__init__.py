"""Downloads from the Hugging Face Hub, for datasets and checkpoints alike."""
