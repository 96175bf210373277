"""Each part of the package imports only from the parts before it."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import sklearn_c45

LAYERS = [
    "_utils",
    "_kernels",
    "_data",
    "_model",
    "_describing",
    "export",
    "_fitting",
    "_base",
    "_classifier",
    "_rules",
    "_ensembles",
    "_search",
    "_explaining",
    "_model_files",
    "__init__",
]


def test_no_module_imports_from_a_later_layer():
    root, checked = Path(sklearn_c45.__file__).parent, 0
    for path in root.rglob("*.py"):
        parts = path.relative_to(root).with_suffix("").parts
        package = ".".join(["sklearn_c45", *parts[:-1]])
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                name = resolve_name("." * node.level + (node.module or ""), package)
                layer = [*name.split("."), "__init__"][1]
                assert LAYERS.index(layer) <= LAYERS.index(parts[0]), (path, name)
                checked += 1
    assert checked > 100
