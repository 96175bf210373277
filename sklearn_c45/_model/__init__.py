"""A fitted model, whichever learner made it, and its versioned, checked state."""
