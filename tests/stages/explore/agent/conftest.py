from support.episodes import play

__all__ = ["play"]
