"""The figures. Each answers one question."""

INCHES = 8.5, 3.6


def _intervals(ax, labels, table, name, even, scale=1):
    middle, low, high = (scale * table[name + end].to_numpy() for end in ("", "_low", "_high"))
    places = range(len(table))
    ax.axvline(even, color="black", linewidth=0.8, linestyle=":")
    ax.hlines(places, low, high, linewidth=2)
    ax.plot(middle, places, "o")
    for place in places:
        ax.annotate(f"{middle[place]:z.1f}", (high[place], place), (6, 0), textcoords="offset points", va="center")
    ax.set_yticks(places, labels)
    ax.set_ylim(len(table) - 0.5, -0.5)
    ax.margins(x=0.12)


def draw(tables, ax):
    rows = tables["scores"]
    pairings = rows["bot"] + " against " + rows["opponent"] + ", " + rows["version"]
    _intervals(ax, pairings, rows, "score", 50, 100)
    ax.set_xlabel("the first bot's score, % (95% intervals)")


def _answers(tables, ax):
    rows = tables["answers"]
    _intervals(ax, rows["bot"] + ": " + rows["stage"], rows, "lead", 0)
    ax.set_xlabel("ships gained against maximin by not playing maximin,\non a turn with a gap (95% intervals)")


FIGURES = {"next_turn": (_answers, INCHES)}
