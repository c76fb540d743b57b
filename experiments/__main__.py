import argparse
import importlib
import pkgutil

import experiments
from experiments.lab import run

NAMES = [module.name for module in pkgutil.iter_modules(experiments.__path__) if module.name not in ("lab", "__main__")]

parser = argparse.ArgumentParser("python -m experiments", description="Rerun experiments into data/results.")
parser.add_argument("name", choices=[*NAMES, "all"])
parser.add_argument("--quick", action="store_true", help="small samples, written to data/results/scratch")
arguments = parser.parse_args()
for name in NAMES if arguments.name == "all" else [arguments.name]:
    run(importlib.import_module(f"experiments.{name}"), arguments.quick)
