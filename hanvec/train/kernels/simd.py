"""A vector of 16 float32 lanes for numba kernels, with `+ - * /` and the functions below.

Every operation is one that IEEE 754 rounds exactly, in an order written out here. A CPU with narrower
registers splits the vector, and gets the same bits. Offsets count elements from the start of a
C-contiguous array, and are not checked.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

LANES = 16
_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(_INT, LANES)

Vector = Any  # for annotations: it exists only inside compiled code


def aligned(rows: int, size: int) -> np.ndarray:
    """A float32 matrix of zeros whose rows are padded to whole vectors and start on cache lines."""
    width = -(-size // LANES) * LANES
    space = np.zeros(rows * width + LANES, np.float32)
    skip = -space.ctypes.data % (4 * LANES) // 4
    return space[skip : skip + rows * width].reshape(rows, width)


class _VectorType(types.Type):
    pass


class _RegistersType(types.Type):
    pass


_vector, _registers = _VectorType("float32x16"), _RegistersType("float32x16*")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))
register_model(_RegistersType)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS.as_pointer())
)


def instruction(result: Any, *kinds: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn `emit(builder, *values)` into a function for kernels.

    Arguments are cast to `kinds`; one of kind `types.Array` arrives as a pointer to its data.
    """

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            values = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(signature.args, values, strict=True)
            ]
            made = emit(builder, *values)
            return context.get_dummy_value() if result is types.void else made

        def typed(*given: Any) -> Any:
            return result(
                *(g if k is types.Array else k for g, k in zip(given, kinds, strict=True))
            ), generate

        # numba reads the number of arguments from the signature.
        by_count = {
            1: lambda _, a: typed(a),
            2: lambda _, a, b: typed(a, b),
            3: lambda _, a, b, c: typed(a, b, c),
        }
        return intrinsic(by_count[len(kinds)])

    return define


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _shuffle(builder: Any, a: Any, b: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(_INTS, lanes))


def _at(builder: Any, data: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), _FLOATS.as_pointer())


@instruction(_vector, types.Array, types.intp)
def load(builder: Any, data: Any, offset: Any) -> Any:
    return builder.load(_at(builder, data, offset), align=4)


@instruction(types.void, types.Array, types.intp, _vector)
def store(builder: Any, data: Any, offset: Any, value: Any) -> None:
    builder.store(value, _at(builder, data, offset), align=4)


def _prefetch(builder: Any, data: Any, offset: Any, to_write: bool = True) -> None:
    address = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT(int(to_write)), _INT(3), _INT(1))


# Start fetching a cache line that will soon be written, or one that other threads will read too.
prefetch = instruction(types.void, types.Array, types.intp)(_prefetch)
prefetch_shared = instruction(types.void, types.Array, types.intp)(partial(_prefetch, to_write=False))


@instruction(_vector, types.float32)
def splat(builder: Any, value: Any) -> Any:
    one = builder.insert_element(ir.Constant(_FLOATS, ir.Undefined), value, _INT(0))
    return _shuffle(builder, one, one, [0] * LANES)


@instruction(_vector, _vector, _vector, _vector)
def fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, rounded once."""
    return _call(builder, "llvm.fma.v16f32", _FLOATS, a, b, c)


@instruction(_vector, _vector, _vector, _vector)
def clip(builder: Any, value: Any, low: Any, high: Any) -> Any:
    """NaN stays NaN."""
    value = builder.select(builder.fcmp_ordered(">", low, value), low, value)
    return builder.select(builder.fcmp_ordered("<", high, value), high, value)


@instruction(_vector, _vector, types.uint16)
def masked(builder: Any, value: Any, bits: Any) -> Any:
    """Zero the lanes whose bits are not set. The first lane's is the lowest."""
    lanes = builder.bitcast(bits, ir.VectorType(ir.IntType(1), LANES))
    return builder.select(lanes, value, ir.Constant(_FLOATS, None))


@instruction(types.float32, _vector)
def total(builder: Any, value: Any) -> Any:
    """The sum of the lanes, by halves."""
    for half in (8, 4, 2, 1):
        value = builder.fadd(value, _shuffle(builder, value, value, [i ^ half for i in range(LANES)]))
    return builder.extract_element(value, _INT(0))


@instruction(_vector, _registers, types.intp)
def totals(builder: Any, registers: Any, first: Any) -> Any:
    """Lane `i` is the sum of the lanes of `registers[first + i]`, at a quarter of the cost of 16 `total`s."""
    start = builder.gep(registers, [first])
    level = [builder.load(builder.gep(start, [_INT(i)])) for i in range(LANES)]
    # Each level adds neighbours: first within 128-bit blocks, where shuffles are cheapest, then blocks.
    within = [block + i for block in range(0, LANES, 4) for i in (0, 2, LANES, LANES + 2)]
    across = [block + i for block in range(0, 2 * LANES, 8) for i in range(4)]
    for lanes, gap in ((within, 1), (within, 1), (across, 4), (across, 4)):
        level = [
            builder.fadd(_shuffle(builder, a, b, lanes), _shuffle(builder, a, b, [i + gap for i in lanes]))
            for a, b in zip(level[::2], level[1::2], strict=True)
        ]
    return level[0]


@instruction(_vector, _vector)
def power_of_two(builder: Any, whole: Any) -> Any:
    """Two to the power of whole numbers from -126 to 127."""
    # Adding 2**23 moves a whole number to the lowest bits.
    biased = builder.bitcast(builder.fadd(whole, ir.Constant(_FLOATS, [2.0**23 + 127] * LANES)), _INTS)
    return builder.bitcast(builder.shl(biased, ir.Constant(_INTS, [23] * LANES)), _FLOATS)


@instruction(_vector, _vector)
def exponent(builder: Any, value: Any) -> Any:
    """The binary logarithm of positive numbers, rounded down."""
    biased = builder.lshr(builder.bitcast(value, _INTS), ir.Constant(_INTS, [23] * LANES))
    return builder.sitofp(builder.sub(biased, ir.Constant(_INTS, [127] * LANES)), _FLOATS)


@intrinsic(prefer_literal=True)
def registers(_: Any, count: Any) -> Any:
    """A constant number of vectors, unset. Indexed in loops of constant length, they live in registers."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        with builder.goto_entry_block():
            space = builder.alloca(ir.ArrayType(_FLOATS, count.literal_value))
        return builder.bitcast(space, _FLOATS.as_pointer())

    return (_registers(count), generate) if isinstance(count, types.IntegerLiteral) else None


def _operator(symbol: Any, result: Any, kinds: tuple[Any, ...], emit: Callable[..., Any]) -> None:
    """Lowered in place: an `overload` would compile a function for each, and slow the first run."""

    @infer_global(symbol)
    class Template(AbstractTemplate):
        def generic(self, given: Any, _: Any) -> Any:
            return result(*kinds) if given[0] == kinds[0] else None

    lower_builtin(symbol, *kinds)(lambda context, builder, signature, values: emit(builder, *values))


def _get(builder: Any, registers: Any, index: Any) -> Any:
    return builder.load(builder.gep(registers, [index]))


def _set(builder: Any, registers: Any, index: Any, value: Any) -> None:
    builder.store(value, builder.gep(registers, [index]))


_operator(operator.add, _vector, (_vector, _vector), ir.IRBuilder.fadd)
_operator(operator.sub, _vector, (_vector, _vector), ir.IRBuilder.fsub)
_operator(operator.mul, _vector, (_vector, _vector), ir.IRBuilder.fmul)
_operator(operator.truediv, _vector, (_vector, _vector), ir.IRBuilder.fdiv)
_operator(operator.getitem, _vector, (_registers, types.intp), _get)
_operator(operator.setitem, types.void, (_registers, types.intp, _vector), _set)
