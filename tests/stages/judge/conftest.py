from support.traces import counter

__all__ = ["counter"]
