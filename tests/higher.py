"""A user's module, which tests copy beside them: a game, and a bot that waits while a file called hold exists."""

import os
import time


class Higher:
    def __init__(self, lead=None):
        self.lead = lead

    def moves(self, player):
        return [0, 1] if self.lead is None else []

    def step(self, first, second):
        return Higher(first - second)

    def score(self):
        return self.lead or 0


def slow(position, player):
    open(f"playing-{os.getpid()}", "w").close()
    while os.path.exists("hold"):
        time.sleep(0.02)
    return 1
