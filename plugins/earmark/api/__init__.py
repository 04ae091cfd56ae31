"""The Python interface. Its names are imported from `earmark` itself."""
