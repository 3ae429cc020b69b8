"""Questions about the evaluator and its results."""
