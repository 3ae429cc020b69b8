from support.episodes import play
from support.traces import counter

__all__ = ["counter", "play"]
