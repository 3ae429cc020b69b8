"""Runs a project's own code, which is untrusted: its build, and its server."""
