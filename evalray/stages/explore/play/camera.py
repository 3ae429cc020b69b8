"""Walk and look around in a three.js scene, and read what that does to its camera."""

import math
from dataclasses import dataclass

from evalray.browser.tab import Tab
from evalray.core.record import Record
from evalray.interaction import inputs
from evalray.interaction.inputs import Point
from evalray.stages.explore.play.scripts import CAMERA

_HOLD_MS = 100  # short, so that no wall is reached
_REST_MS = 150
_MAX_RESTS = 12  # for momentum to run out
_AT_REST = 0.03  # of the distance moved so far, in one rest
_TINY = 1e-4
_STEEPEST = 60  # degrees: a camera that looks further down has no forward
_STRAIGHT = 2  # degrees that a view may turn in a step


class Pose(Record):
    """Seen from above, with angles in degrees. Yaw grows to the right, and pitch upwards."""

    place: tuple[float, float]
    yaw: float
    pitch: float
    roll: float


def turn(start: float, end: float) -> float:
    """The shorter way from one angle to another."""
    return (end - start + 180) % 360 - 180


@dataclass(frozen=True)
class Look:
    """What one move of the mouse did."""

    before: Pose
    after: Pose

    @property
    def yaw(self) -> float:
        return turn(self.before.yaw, self.after.yaw)

    @property
    def pitch(self) -> float:
        return self.after.pitch - self.before.pitch

    @property
    def in_place(self) -> bool:
        """As a head turns. A camera that circles a model or a figure has other conventions."""
        return math.dist(self.before.place, self.after.place) < _TINY


class Camera:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab

    async def pose(self) -> Pose | None:
        """None unless the page shows one scene through one camera. It must have loaded since the first call."""
        reply = await self._tab.call("camera.pose", script=CAMERA)
        return Pose.model_validate(reply) if reply else None

    async def at_rest(self, since: Pose | None = None) -> Pose | None:
        """None if it keeps moving by itself."""
        pose = await self.pose()
        for _ in range(_MAX_RESTS):
            await self._tab.advance(_REST_MS)
            earlier, pose = pose, await self.pose()
            if not (earlier and pose):
                return None
            allowed = _AT_REST * math.dist(since.place, pose.place) if since else 0
            turned = abs(turn(earlier.yaw, pose.yaw)) + abs(earlier.pitch - pose.pitch)
            if math.dist(earlier.place, pose.place) <= allowed + _TINY and turned < 0.1:
                return pose
        return None

    async def step(self, key: str) -> float | None:
        """Where a key takes the camera, in degrees to the right of where it looks. None if it turns or stays."""
        if not (before := await self.at_rest()) or abs(before.pitch) > _STEEPEST:
            return None
        await inputs.press(self._tab, key, _HOLD_MS)
        after = await self.at_rest(before)
        if not after or math.dist(before.place, after.place) < 10 * _TINY:
            return None
        if abs(turn(before.yaw, after.yaw)) > _STRAIGHT:
            return None
        across, ahead = after.place[0] - before.place[0], after.place[1] - before.place[1]
        return turn(before.yaw, math.degrees(math.atan2(across, ahead)))

    async def look(self, start: Point, end: Point, *, dragging: bool) -> Look | None:
        """The pointer is at `start` already."""
        before = await self.at_rest()
        await (inputs.drag(self._tab, start, end, 4) if dragging else inputs.hover(self._tab, end))
        after = await self.at_rest()
        return Look(before, after) if before and after else None

    async def place_pointer(self, point: Point) -> None:
        """Without turning the view, if the page has locked the pointer."""
        await self._tab.call("camera.lift", True, script=CAMERA)
        await inputs.hover(self._tab, point)
        await self._tab.call("camera.lift", False, script=CAMERA)

    async def has_the_pointer(self) -> bool:
        return bool(await self._tab.call("camera.locked", script=CAMERA))
