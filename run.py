"""Run the project from a checkout with nothing but Python. The first run sets up .venv.

python run.py setup                   install the tools of the next three at once
python run.py test [PYTEST OPTIONS]   the tests
python run.py lint                    Ruff, mypy and the import rules
python run.py docs                    the website, in site/html
python run.py floors [PYTEST OPTIONS] the tests, with the oldest versions that pyproject.toml allows
python run.py lab                     JupyterLab, on the course
python run.py notebooks [FILE...]     run the notebooks, and save their outputs
python run.py benchmark [NAME...]     the timings, beside the peers
python run.py COMMAND ...             any gametheory command, such as compare
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
FLOORS = ENVIRONMENT / "floors"

# JupyterLab serves the whole checkout, so that the lessons' links to the manual work.
LAB_OPTIONS = ["--ServerApp.root_dir=.", "--LabApp.default_url=/lab/tree/notebooks/00-the-course.ipynb"]

# A broken link is only a warning, and a page that is not read again gives none.
SPHINX_OPTIONS = ["--fail-on-warning", "--fresh-env", "--quiet"]

# Each task's extra, and its commands.
TASKS = {
    "test": ("test", [["pytest", "-n", "auto", "--dist", "worksteal"]]),
    "lint": ("lint", [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]),
    "docs": ("docs", [["sphinx-build", "-M", "html", ".", "site", "-c", "docs/sphinx", *SPHINX_OPTIONS]]),
    "lab": ("jupyter", [["jupyter-lab", *LAB_OPTIONS]]),
    "notebooks": ("jupyter", [["python", "notebooks/save.py"]]),
    "benchmark": ("peers", [["python", "-m", "benchmarks"]]),
}


def install(*extras):
    """Install the package and `extras`, unless that has been done for this pyproject.toml."""
    wanted = f"{ROOT}\n{(ROOT / 'pyproject.toml').read_text('utf-8')}"
    receipts = [ENVIRONMENT / f"installed-{extra or 'core'}.txt" for extra in extras]
    if all(receipt.exists() and receipt.read_text("utf-8") == wanted for receipt in receipts):
        return
    print("Installing into .venv; this takes a minute or two, once.", file=sys.stderr)
    if not any(SCRIPTS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True)
    target = f"{ROOT}[{','.join(extras)}]" if any(extras) else ROOT
    # Some packages' newest releases have no wheel for an Intel Mac, and need a compiler there.
    command = [SCRIPTS / "python", "-m", "pip", "install", "-q", "--prefer-binary", "-e", target]
    subprocess.run(command, stdout=sys.stderr, check=True)
    for receipt in receipts:
        receipt.write_text(wanted, "utf-8")


def test_at_the_floors(options):
    """Run the tests in a new environment, with the oldest wheel of each dependency that this Python can use."""
    install("floors")
    oldest = ["--resolution", "lowest-direct", "--only-binary", ":all:"]
    front_end = "jupyterlab-widgets==1.1.11"  # for ipywidgets 7.7.0, which would take one that shows only 8
    for command in (
        [SCRIPTS / "uv", "venv", "-q", "--clear", "--python", sys.executable, FLOORS],
        [SCRIPTS / "uv", "pip", "install", "--python", FLOORS, *oldest, front_end, "-e", ".[test]"],
        [SCRIPTS / "uv", "pip", "install", "--python", FLOORS, "ipython==7.34.0"],  # Colab's, which nbgrader replaced
        [FLOORS / SCRIPTS.name / "pytest", "-n", "auto", *options],
    ):
        subprocess.run(command, cwd=ROOT, check=True)


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("gametheory needs Python 3.11 or later")
    if not arguments:
        sys.exit(__doc__)
    task, *options = arguments
    if task == "setup":
        install("test", "lint", "docs")
        return
    if task == "floors":
        test_at_the_floors(options)
        return
    extra, commands = TASKS.get(task, ("", [["gametheory", task]]))
    install(extra)
    for program, *words in commands:
        subprocess.run([SCRIPTS / program, *words, *options], cwd=ROOT if extra else None, check=True)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
    except KeyboardInterrupt:
        sys.exit(130)
