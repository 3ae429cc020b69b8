"""Readers of what a rendered page shows: its parts, what its controls are for, its lists, numbers and forms."""
