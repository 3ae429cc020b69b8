"""Runs a project's own Node.js code, which is untrusted: its build, and its server."""
