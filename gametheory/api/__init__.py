"""The public functions that pick between packages, such as a matrix or a tree, or a bot by its name."""
