"""Run each lesson alone, as on Colab: python -m tests.course.alone PINS WHEEL [LESSON...]

PINS is Colab's published pip-freeze.txt. The environment is new, and starts with only a kernel and pip.
Each lesson's own first cell installs the rest, and pip takes Colab's version of whatever Colab has.
COLAB_PYTHON names the interpreter, by default python3.13.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

KERNEL = "ipykernel", "nbclient"
RUN = """
import sys, nbclient, nbformat
notebook = nbformat.read(sys.argv[1], 4)
nbclient.execute(notebook, timeout=1800)
outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
faults = [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]
print(sys.argv[1], faults or "ran", flush=True)
sys.exit(bool(faults))
"""

if __name__ == "__main__":
    pins, wheel, *names = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # Colab gives PyTorch by an address, which has its version in it.
        lines = re.sub(r"(?m)^torch @ .*/torch-([\d.]+).*", r"torch==\1", Path(pins).read_text()).splitlines()
        (folder / "pins.txt").write_text("\n".join(line for line in lines if "==" in line))
        bare = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "NUMBA"))}
        bare |= {"PIP_CONSTRAINT": str(folder / "pins.txt"), "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        bare["PATH"] = f"{folder / 'env/bin'}{os.pathsep}{bare['PATH']}"
        python = folder / "env/bin/python"
        subprocess.run([os.environ.get("COLAB_PYTHON", "python3.13"), "-m", "venv", folder / "env"], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "--no-compile", *KERNEL], env=bare, check=True)
        subprocess.run([sys.executable, "-m", "gametheory", "course", folder / "course"], check=True)
        failures = 0
        for lesson in sorted(folder.glob("course/*.ipynb")):
            if not names or lesson.name.startswith(tuple(names)):
                (place := folder / lesson.stem).mkdir()
                for file in lesson, wheel:
                    shutil.copy(file, place)
                failures += subprocess.run([python, "-c", RUN, lesson.name], cwd=place, env=bare).returncode != 0
    sys.exit(failures)
