"""A tree's values by minimax, and what alpha-beta prunes from it."""

from gametheory import display
from gametheory.display.blocks import Block, Lines, Step
from gametheory.matrix.payoffs import to_fraction
from gametheory.teaching import diagrams
from gametheory.teaching.methods.frame import Working, in_order
from gametheory.teaching.notation import say
from gametheory.teaching.players import capital
from gametheory.teaching.trees import Branch, TreeLike, cut_offs, leaves_by_name, searched, written_out

_RELATIONS = {"=": "", "<=": "\N{LESS-THAN OR EQUAL TO}", ">=": "\N{GREATER-THAN OR EQUAL TO}"}


def tree_statement(root: Branch) -> list[Block]:
    return [say("Each leaf has a letter and a payoff, which MAX maximises and MIN minimises."), diagrams.tree(root)]


def work_tree(tree: TreeLike) -> Working:
    root = written_out(tree)
    rule = "From the leaves up, MAX takes the greatest of its children's values, and MIN the least."
    backed_up: list[Block] = [
        say("{}{}", rule, " Chance takes their weighted average." if root.has_chance else ""),
        diagrams.tree(root, lambda branch: str(branch.value) if branch.children else ""),
        say("The tree's value is {}.", root.value),
    ]
    if root.kind in ("MAX", "MIN"):
        best = [child.move or f"to {child.name}" for child in root.children if child.value == root.value]
        backed_up.append(say("The best first {}: {}.", "moves" if best[1:] else "move", display.listed(best)))
    steps = [Step("The tree", tree_statement(root)), Step("Back the values up", backed_up)]
    return Working("", in_order(steps if root.has_chance else [*steps, _pruning(searched(tree))]), root.value)


def _pruning(root: Branch) -> Step:
    rule = say(
        "Alpha-beta goes from left to right. On the path to a node, alpha is the most that MAX is sure of, and beta "
        "the least that MIN can hold it to. Once alpha reaches beta, the node's other moves are pruned, and its value "
        "is known only as a bound."
    )
    cuts = [say("{}, so prune {}.", capital(why), leaves_by_name(lost)) for lost, why in cut_offs(root)]
    pruned = [leaf for leaf in root.leaves if not leaf.searched]
    tally = f"It looks at {len(root.leaves) - len(pruned)} of the {len(root.leaves)} leaves"
    summary = say("{}, and prunes {}.", tally, leaves_by_name(pruned) if pruned else "none")
    return Step("Prune by alpha-beta", [rule, diagrams.tree(root, _as_searched), Lines(cuts), summary])


def _as_searched(branch: Branch) -> str | None:
    if (node := branch.searched) is None:
        return None
    if all(leaf.searched for leaf in branch.leaves):
        return str(branch.value) if branch.children else ""
    return f"{_RELATIONS[node.relation]}{to_fraction(node.value)}"
