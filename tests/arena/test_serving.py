"""`gametheory bot`: every order is the named bot's own."""

import io
import os
import re
import subprocess
import sys
import time

import gametheory as gt
from gametheory.games import planetwars as pw
from gametheory.planetwars.contest.server import serve

START = pw.random_map(2)
FIRST_TURN = START.to_text() + "go\n"
COMMAND = [sys.executable, "-m", "gametheory", "bot"]


def test_our_bot_plays_the_same_over_the_protocol():
    served = gt.program([*COMMAND, "sniper"], seconds=30)
    assert gt.play_game("turtle", served, START).moves == gt.play_game("turtle", "sniper", START).moves


def test_a_compiled_bot_plays_its_first_turn_and_imports_nothing_slow():
    orders = gt.play_game("greedy", "turtle", START).moves[0][0]
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    ran = subprocess.run([*COMMAND, "greedy"], input=FIRST_TURN, capture_output=True, text=True, env=environment)
    assert orders
    assert ran.stdout.split() == [*(str(number) for order in orders for number in order), "go"]
    assert "numba.core" in ran.stderr
    assert re.findall(r"\b(?:scipy\.(?:linalg|sparse|special)|pandas|matplotlib|cvxpy|sympy)\b", ran.stderr) == []


def test_a_slow_bot_is_left_to_the_engines_clock():
    def slow(state):
        time.sleep(0.7)
        return [(1, 0, 5)]

    serve(slow, io.StringIO(FIRST_TURN * 2), answers := io.StringIO())
    assert answers.getvalue() == "1 0 5\ngo\n" * 2


def test_while_it_compiles_it_gives_no_orders_and_says_so(tmp_path):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    with subprocess.Popen([*COMMAND, "greedy"], text=True, env=environment, **pipes) as bot:
        print(FIRST_TURN, file=bot.stdin, flush=True)
        answer = bot.stdout.readline()
        bot.kill()
        assert answer == "go\n"
        assert "turn 1: the bot is still compiling" in bot.stderr.read()
