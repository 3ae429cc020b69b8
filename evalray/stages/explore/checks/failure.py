"""How a step fails."""


class Failure(Exception):
    def __init__(self, expected: str, found: str, *, untouched: bool = False) -> None:
        super().__init__(expected, found)
        self.expected = expected
        self.found = found
        self.untouched = untouched  # an action that found no target has left the page as it was
