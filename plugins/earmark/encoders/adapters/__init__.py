"""The built-in adapters. `specs` and `extra_specs` hold their YAML keys, and import no torch."""
