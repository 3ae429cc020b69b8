"""Playing a game and watching an animation, for the kinds of finding that the walk's short moves cannot show."""
