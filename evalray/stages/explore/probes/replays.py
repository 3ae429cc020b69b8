"""What a step's `replay` holds, so that the way to a finding can be written as a test, and a state shown again."""

import json

from evalray.interaction.moves import Route, end_of


class Replays:
    def __init__(self) -> None:
        self._steps: dict[Route, int] = {}  # at which each route's last move was made

    def of_load(self, route: Route) -> str:
        return json.dumps({"after": self._last_step(route)})

    def of_move(self, route: Route, step: int, typed: str | None) -> str:
        """For the route's last move."""
        self._steps[route], earlier, move = step, route[:-1], route[-1].move
        value = typed if move.kind == "fill" else move.option if move.kind in ("key", "select", "resize") else None
        ms = round(end_of(route) - end_of(earlier))
        made = {"selector": move.path, "value": value, "ms": ms, "option": move.option, "turn": route[-1].turn}
        return json.dumps({"after": self._last_step(earlier), **made})

    def _last_step(self, route: Route) -> int | None:
        """A move that could not be made has no step."""
        while route and route not in self._steps:
            route = route[:-1]
        return self._steps.get(route)
