"""Apps with a back end of their own. docs/back-ends.md states the rules.

A server's files are unpacked into memory, so a restart is a new container with nothing to undo. Hooks in the server
print which route answered, which a 404 alone does not say.
"""
