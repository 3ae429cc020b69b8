"""The domains that come with evalray. Each has a module of tools and a module that makes its tasks."""
