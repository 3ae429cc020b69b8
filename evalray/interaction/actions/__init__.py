"""All that can be done to a page."""

from evalray.interaction.actions.base import Action, Choice, Pace, Refused, Target
from evalray.interaction.actions.entry import Press, Select, Slide, Type, Upload
from evalray.interaction.actions.form import Fill, entering
from evalray.interaction.actions.page import Go, Resize, Scroll, Wait
from evalray.interaction.actions.pointer import Click, DoubleClick, Drag, Hover, RightClick, Wheel

# In the order in which a model is told of them.
ACTIONS: tuple[type[Choice], ...] = (
    *(Click, DoubleClick, RightClick, Hover, Drag, Wheel),
    *(Type, Fill, Select, Slide, Upload, Press),
    *(Scroll, Wait, Resize, Go),
)

__all__ = [
    "ACTIONS",
    "Action",
    "Choice",
    "Click",
    "DoubleClick",
    "Drag",
    "Fill",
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
    "entering",
]
