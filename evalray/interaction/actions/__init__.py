"""All that can be done to a page."""

from evalray.interaction.actions.base import Action, Pace, Refused, Target
from evalray.interaction.actions.entry import Press, Select, Slide, Type, Upload
from evalray.interaction.actions.page import Go, Resize, Scroll, Wait
from evalray.interaction.actions.pointer import Click, DoubleClick, Drag, Hover, RightClick, Wheel

# In the order in which a model is told of them.
ACTIONS = (
    *(Click, DoubleClick, RightClick, Hover, Drag, Wheel),
    *(Type, Select, Slide, Upload, Press),
    *(Scroll, Wait, Resize, Go),
)

__all__ = [
    "ACTIONS",
    "Action",
    "Click",
    "DoubleClick",
    "Drag",
    "Go",
    "Hover",
    "Pace",
    "Press",
    "Refused",
    "Resize",
    "RightClick",
    "Scroll",
    "Select",
    "Slide",
    "Target",
    "Type",
    "Upload",
    "Wait",
    "Wheel",
]
