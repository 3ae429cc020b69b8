"""The only code that knows the store: its schemas, files, commits, compaction and views."""
