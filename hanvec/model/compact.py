"""Store a model's matrices in fewer bits, and read them back as float32."""

import numpy as np

# The arrays that grow with the vocabulary.
MATRICES = ("vectors", "chars", "tuned", "tuned_fixed")


def compact(name: str, matrix: np.ndarray, dtype: str) -> dict[str, np.ndarray]:
    """Return the arrays that stand for `matrix`. In int8, each row has a scale that makes its largest 127."""
    if dtype != "int8":
        return {name: np.asarray(matrix, dtype)}
    scales = (np.maximum(matrix.max(axis=1), -matrix.min(axis=1)) / 127).astype(np.float32)
    scales[scales == 0] = 1
    codes = np.divide(matrix, scales[:, None])
    return {
        name: np.rint(codes, out=codes).clip(-127, 127, out=codes).astype(np.int8),
        f"{name}.scales": scales,
    }


def expand(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Undo `compact`. A matrix whose scales do not fit is left as it is, for the caller to refuse."""
    arrays = dict(arrays)
    for name in arrays.keys() & MATRICES:
        matrix, scales = arrays[name], arrays.pop(f"{name}.scales", None)
        if matrix.dtype == np.float16:
            arrays[name] = np.asarray(matrix, np.float32)
        elif matrix.dtype == np.int8 and scales is not None and scales.shape == matrix.shape[:-1]:
            arrays[name] = np.multiply(np.asarray(matrix), np.asarray(scales)[..., None], dtype=np.float32)
    return arrays
