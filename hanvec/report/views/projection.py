"""Places in three dimensions for a few words."""

import numpy as np


def principal_points(vectors: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the first three principal components, within the unit ball, and their share of the variance."""
    left, strengths, _ = np.linalg.svd(vectors - vectors.mean(axis=0, dtype=float), full_matrices=False)
    points = np.zeros((len(vectors), 3))
    points[:, : len(strengths)] = (left * strengths)[:, :3]
    # An axis's sign is arbitrary: fix it, so that it does not depend on the LAPACK build.
    points *= np.sign(points[np.abs(points).argmax(axis=0), range(3)])
    points /= max(np.linalg.norm(points, axis=1).max(), 1e-9)
    return points + 0.0, float(np.sum(strengths[:3] ** 2) / max(np.sum(strengths**2), 1e-18))
