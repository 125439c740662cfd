"""Run notebooks and store their outputs: `python notebooks/refresh.py [NOTEBOOK ...]`, by default all of them."""

import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient

NOTEBOOKS = sorted(Path(__file__).parent.glob("*.ipynb"))


@contextmanager
def kernel(folder):
    """Yield a function that runs a notebook, each with no names left from the last."""
    # With no folders to search, the kernel is this Python, whatever kernels the user has installed.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(nbformat.v4.new_notebook(), km=manager, timeout=600, record_timing=False)

    def execute(notebook):
        client.wait_for_reply(client.kc.execute("%reset -f", silent=True))
        client.nb = notebook
        client.reset_execution_trackers()
        for place, cell in enumerate(notebook.cells):
            client.execute_cell(cell, place, execution_count=client.code_cells_executed + 1)
        return notebook

    with client.setup_kernel(cwd=str(folder), cleanup_kc=True):
        yield execute


def tidy(notebook):
    """Drop progress bars, which go to stderr, and join the pieces in which a cell's text arrived."""
    for cell in notebook.cells:
        if cell.cell_type == "code":
            kept = []
            for output in cell.outputs:
                if output.get("name") == "stdout" and kept and kept[-1].get("name") == "stdout":
                    kept[-1].text += output.text
                elif output.get("name") != "stderr":
                    kept.append(output)
            cell.outputs = kept
    notebook.metadata.language_info = {"name": "python"}
    return notebook


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or NOTEBOOKS):
        with kernel(path.parent) as execute:
            nbformat.write(tidy(execute(nbformat.read(path, as_version=4))), path)
        print(path.name)
