"""A contest bot that does what its argument names on each turn.

It starts a helper, notes both process ids, and like some contest bots, never exits.
"""

import os
import subprocess
import sys
import time


def order():
    print(1, 0, 1)


def order_untidily():
    print("x" * 10**6, file=sys.stderr)
    print("\r\n 1  0 1\r")


def order_too_many():
    print("1 0 9999")


def order_in_words():
    print("attack!")


def order_in_bytes():
    sys.stdout.buffer.write(b"\xff\n")


def give_up():
    sys.exit("out of cheese")


def crash():
    os._exit(3)


def hang():
    open("asked", "w").close()
    time.sleep(600)


def flood_with_orders():
    while True:
        print("1 0 0")


def flood_one_line():
    while True:
        print("1" * 999, end="")


def flood_the_log():
    while True:
        print("x", file=sys.stderr)


if __name__ == "__main__":
    sleeper = [sys.executable, "-Sc", "import time; time.sleep(600)"]
    helper = subprocess.Popen(sleeper, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    with open("pids", "a") as pids:
        print(os.getpid(), helper.pid, file=pids)
    for line in sys.stdin:
        if line == "go\n":
            globals()[sys.argv[1]]()
            print("go", flush=True)
    time.sleep(600)
