"""From weighted data to a finished C4.5 tree: grow it, then prune it."""
