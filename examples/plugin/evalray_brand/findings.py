"""A kind of finding, with all that a score, a repairer and a reader need to know about it."""

from evalray.exploring import FindingKind

OFF_BRAND_COLOR = FindingKind(
    name="off_brand_color",
    explanation="Text or a background has a colour that is not in the brand's palette",
    hint="Replace it with the nearest colour of the palette",
    cost=0.2,
)
