"""`best` plays full games against each contest bot, on maps that no tuning has seen. Then it plays `postmortem` in
games of 100 turns, whole and with one idea taken out at a time. The first contest bot gets the most games.
"""

import pandas as pd

import gametheory as gt

QUESTION = "How strong is the bot that fills its matrix by playouts, and what does each idea add?"
SIZES = {"first_program": (200, 2), "other_programs": (40, 2), "ablation": (24, 2), "ideas": (6, 1)}

UNSEEN = 2027  # the seed of these maps
WITHOUT = {
    "mixing": {"mixing": False},
    "the post-mortem's moves": {"generated": 0},
    "its evaluation": {"static": 0},
    "the fitted evaluation": {"fitted": False},
    "varied playouts": {"variety": 0},
    "caution": {"caution": 0},
}


def measure(lab):
    rows = [
        lab.match("best", program, lab.size["other_programs" if k else "first_program"], None, UNSEEN)
        for k, program in enumerate(lab.programs())
    ]
    variants = [gt.bot("best", name=f"without {idea}", **settings) for idea, settings in WITHOUT.items()]
    for bot in "best", *variants[: lab.size["ideas"]], gt.bot("reflex", name="without playouts"):
        rows.append(lab.match(bot, "postmortem", lab.size["ablation"], seed=UNSEEN))
    return pd.concat(rows)


draw = gt.plot.intervals
