"""The laws that come with evalray. Each file has one, which takes its name. See docs/laws.md."""
