from typing import Any

from ..data.table import Table
from .tree import Tree

def decision_path(tree: Tree, table: Table) -> Any: ...
