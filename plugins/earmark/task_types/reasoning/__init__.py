"""Multiple-choice questions about audio: answering, matching and judging."""
