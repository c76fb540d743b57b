import argparse
from pathlib import Path

from gametheory.planetwars.playouts.model import MODEL_FILE, read_model
from training.league import Sizes
from training.schedule import FROM_SCRATCH, FURTHER, train

parser = argparse.ArgumentParser("python -m training", description="Fit the fast policy and the value network.")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--further", type=Path, metavar="MODEL", help="go on from this model, with the later stages")
parser.add_argument("--work", type=Path, default=Path(__file__).with_name("work"), help="where a run keeps its stages")
parser.add_argument("--out", type=Path, default=MODEL_FILE, help="by default, the package's own model")
arguments = parser.parse_args()
first = arguments.further and read_model(arguments.further)
folder = arguments.work / f"{'further' if first else 'seed'}-{arguments.seed}"
train(FURTHER if first else FROM_SCRATCH, folder, arguments.seed, Sizes(), first).save(arguments.out)
print(f"Wrote {arguments.out}.")
