"""The stages of a sample. Each takes records and returns records."""
