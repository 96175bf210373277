"""Translate several kernels to C++ in one process, for src/meson.build.

Cython takes about as long to start as to translate a kernel, and its own command
accepts a module name for only one file at a time.
"""

import argparse
import atexit
import filecmp
import gc
import sys
from pathlib import Path

from Cython.Build.Dependencies import create_dependency_tree
from Cython.Compiler.CmdLine import parse_command_line
from Cython.Compiler.Main import Context, compile_single

parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
parser.add_argument("--package", required=True)
parser.add_argument("--sources", required=True, nargs="+", type=Path)
parser.add_argument("--outputs", required=True, nargs="+", type=Path)
parser.add_argument("--depfile", required=True, type=Path)
arguments, cython_arguments = parser.parse_known_args()

# Searching the syntax trees for garbage, as it runs and at exit, slows Cython down.
gc.disable()
atexit.register(gc.freeze)

dependencies = set()
for source, output in zip(arguments.sources, arguments.outputs, strict=True):
    draft = output.with_suffix(".new.cpp")
    options, _ = parse_command_line([*cython_arguments, f"-o{draft}", str(source)])
    module = f"{arguments.package}.{source.stem}"
    if compile_single(str(source), options, module).num_errors:
        sys.exit(1)
    # An unchanged file keeps its date, so that it is not compiled again.
    if output.exists() and filecmp.cmp(draft, output, shallow=False):
        draft.unlink()
    else:
        draft.replace(output)
    tree = create_dependency_tree(Context.from_options(options), quiet=True)
    dependencies |= tree.all_dependencies(str(source))

paths = [Path(path).as_posix().replace(" ", r"\ ") for path in sorted(dependencies)]
rule = f"{arguments.outputs[0].as_posix()}: {' '.join(paths)}\n"
arguments.depfile.write_text(rule, encoding="utf-8")
