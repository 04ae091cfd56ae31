"""Presents results in the terminal, as an HTML page, and as Markdown, LaTeX, CSV and JSON."""
