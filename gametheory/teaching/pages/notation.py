from gametheory.display.blocks import Math, Part  # noqa: F401
from gametheory.teaching.notation import *  # noqa: F403

Sentence = list[Part]
