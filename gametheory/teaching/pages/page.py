from gametheory.display.page import Page  # noqa: F401
from gametheory.teaching.methods.frame import Working, in_order  # noqa: F401
