"""Random numbers, `exp` and `log` that give the same bits on every CPU, as libm's and NumPy's do not."""

import hashlib

import numpy as np

from hanvec.io.jit import inline, kernel
from hanvec.train.kernels.simd import Vector, clip, exponent, fma, power_of_two, splat

_LN2 = 0.6931471805599453
_LN2_HIGH = 0.693359375  # few enough bits that its multiples are exact


def key(*coordinates: object) -> int:
    """Make a seed for `draw`, from the model's seed and whatever names a piece of work."""
    return int.from_bytes(hashlib.sha256(" ".join(map(str, coordinates)).encode()).digest()[:8]) >> 1


def shuffled(count: int, seed: int) -> np.ndarray:
    """Return the numbers below `count` in a random order."""
    # RandomState is the one generator whose stream NumPy promises never to change.
    return np.random.RandomState(seed % 2**32).permutation(count)


@inline
def draw(seed: int, index: int) -> int:
    """Return the `index`th 63 random bits of a stream (SplitMix64). Any thread can draw any of them."""
    bits = np.uint64(seed) + np.uint64(index) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))  # type: ignore[return-value]


@kernel
def randomize(matrix: np.ndarray, size: int, bound: float, seed: int) -> None:
    """Fill the first `size` columns evenly between `-bound` and `bound`."""
    for row in range(matrix.shape[0]):
        for column in range(size):
            matrix[row, column] = ((draw(seed, row * size + column) >> 39) * 2.0**-23 - 1) * bound


@inline
def exp(x: Vector) -> Vector:
    """Return e to the power `x`, within 3e-7 relatively. `x` is clipped at 87 either way."""
    x = clip(x, splat(-87), splat(87))
    rounder = splat(1.5 * 2**23)
    whole = fma(x, splat(1 / _LN2), rounder) - rounder
    x = fma(whole, splat(_LN2_HIGH - _LN2), fma(whole, splat(-_LN2_HIGH), x))
    series = fma(fma(fma(splat(1 / 720), x, splat(1 / 120)), x, splat(1 / 24)), x, splat(1 / 6))
    return fma(fma(fma(series, x, splat(1 / 2)), x, splat(1)), x, splat(1)) * power_of_two(whole)


@inline
def log(x: Vector) -> Vector:
    """Return the natural logarithm, for `x` from 1e-37 to 1e37."""
    whole = exponent(x * splat(2**0.5))
    x = x * power_of_two(splat(0) - whole)
    ratio = (x - splat(1)) / (x + splat(1))
    square = ratio * ratio
    series = fma(fma(fma(splat(2 / 7), square, splat(2 / 5)), square, splat(2 / 3)), square, splat(2))
    return fma(whole, splat(_LN2), series * ratio)
