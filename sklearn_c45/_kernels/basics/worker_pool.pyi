MIN_WORK: int
