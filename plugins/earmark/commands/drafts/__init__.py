"""Drafts the YAML files of `earmark new` by inspecting a user's data or code."""
