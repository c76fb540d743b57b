from gametheory.display.blocks import Block, Lines, Step, Table  # noqa: F401
