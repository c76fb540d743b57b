"""A module that keeps state in its globals."""

import random

generator, calls = random.Random(0), 0


def throw():
    return generator.randrange(3)


def count():
    global calls
    calls += 1
