from gametheory.teaching.drawings import MAX_DRAWN_LEAVES  # noqa: F401
