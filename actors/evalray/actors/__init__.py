"""The only Ray code: starting a cluster, the worker actor, and the driver that feeds the workers."""
