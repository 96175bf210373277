from ..._data import Values

MAX_ROWS: int
STORAGE: dict[object, int]

class Table:
    def __init__(self, values: Values, n_rows: int) -> None: ...
    @property
    def n_rows(self) -> int: ...
    @property
    def n_features(self) -> int: ...
