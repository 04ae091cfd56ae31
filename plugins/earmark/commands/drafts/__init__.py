"""First drafts of YAML files, from a look at the data or the code."""
