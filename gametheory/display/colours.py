"""Okabe and Ito's colours, which colour-blind readers can tell apart, and which show on white and on black."""

FIRST, SECOND, NEUTRAL, VALUE = "#3B8FD0", "#E69F00", "#999999", "#009E73"
OWNERS = NEUTRAL, FIRST, SECOND
OWNER_NAMES = "neutral", "player 1", "player 2"
SERIES = FIRST, SECOND, VALUE, "#CC79A7", "#D55E00", "#56B4E9"
