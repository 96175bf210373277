"""Importing the source folder, which has no compiled kernels, says what to do."""

import shutil
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).parents[2] / "sklearn_c45"


def test_import_names_the_folder_and_the_remedy(tmp_path):
    folder = tmp_path.resolve() / "sklearn_c45"
    shutil.copytree(SOURCE, folder, ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    # -S keeps an editable install from taking over the import.
    command = [sys.executable, "-S", "-E", "-c", "import sklearn_c45"]
    result = subprocess.run(command, cwd=folder.parent, capture_output=True, text=True)
    message = result.stderr.splitlines()[-1]
    assert message.startswith(f"ImportError: sklearn_c45 was imported from {folder},")
    assert "no compiled kernels" in message
    assert "pip install ." in message
    assert "another folder" in message
