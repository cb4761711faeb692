"""The curves that a planner would fit without a simulator."""

from collections.abc import Callable, Sequence

import numpy as np

Terms = Callable[[float], list[float]]

LAWS: dict[str, Terms] = {
    "Amdahl": lambda n: [1 / n, 1 - 1 / n],
    # Gunther's Universal Scalability Law adds a cost for each pair of workers.
    "USL": lambda n: [1 / n, 1 - 1 / n, n - 1],
}
"""The time for fixed work on n workers is a sum of these terms, each with a weight that is not negative."""


def fit_law(terms: Terms, workers: Sequence[float], times_s: Sequence[float]) -> Callable[[float], float] | None:
    """Least squares on relative error. None if there are fewer points than terms."""
    from scipy.optimize import nnls

    matrix = np.array([terms(n) for n in workers]) / np.array(times_s)[:, None]
    if len(set(workers)) < matrix.shape[1]:
        return None
    weights, _ = nnls(matrix, np.ones(len(workers)))
    return lambda n: float(weights @ terms(n))
