from typing import Any

from .table import Table
from .tree import Tree

def decision_path(tree: Tree, table: Table) -> Any: ...
