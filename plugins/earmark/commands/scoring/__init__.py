"""The work of `earmark score`."""
