"""`linear_programs` is in `matrix.solver`."""

from gametheory.matrix.solver import linear_programs as linear_programs
