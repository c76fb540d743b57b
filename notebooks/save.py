"""Run the lessons, and save each with its outputs: python run.py notebooks [NOTEBOOK...]"""

import sys
from pathlib import Path

import nbclient
import nbformat

LESSONS = sorted(Path(__file__).parent.glob("*.ipynb"))

# Progress bars and the notice of compiling belong to one run on one machine.
_NO_NOTICES = "--IPKernelApp.exec_lines=import io, gametheory._runtime.progress as _p; _p.stream = io.StringIO"


def execute(notebook, folder):
    """Run every cell, and refuse outputs that a reader would take for a fault."""
    options = {"extra_arguments": [_NO_NOTICES], "record_timing": False, "store_widget_state": False}
    nbclient.execute(notebook, cwd=folder, timeout=600, coalesce_streams=True, **options)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # A view that fails to draw shows its traceback without stopping the notebook.
            if output.output_type == "error" or output.get("name") == "stderr":
                raise RuntimeError(f"this cell gave an error or a warning:\n{cell.source}\n{output}")


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or LESSONS):
        notebook = nbformat.read(path, 4)
        execute(notebook, path.parent)
        nbformat.write(notebook, path)
        print("saved", path.name, flush=True)
