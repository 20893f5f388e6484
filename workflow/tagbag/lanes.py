"""Four or sixteen float32 values, or 64 int16 values, as one Numba value.

The solvers' inner loops are a few dozen values long. There, the checks and remainder loops that
come with automatic vectorisation cost more than the arithmetic. LLVM maps these operations to
whatever vector registers the processor has. Nothing here checks bounds: arrays are C-contiguous,
offsets count values from the array's start, and callers pad to a multiple of the width.

Floats have ``+ - * /``, `min` and `max`, lane by lane, with one another or with a number.
``a > b`` is an integer, whose bit i answers for lane i. Shorts have only ``>``.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

WIDTH, SHORT_WIDTH = 16, 64
LINE, HUGE_PAGE = 64, 1 << 21  # bytes
unsigned: Any = np.uint64  # as an index, it needs no test for wrap-around
signed: Any = np.intp  # given a literal number, Numba would compile a function once more

_operation: Any = intrinsic  # callers omit the first argument, which type checkers would miss
_INT32 = ir.IntType(32)


def aligned(*shape: int, dtype: type = np.float32) -> np.ndarray:
    """Return zeros that start on a cache line or, if they are many, on a huge page."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    step = HUGE_PAGE if size >= HUGE_PAGE else LINE
    spare = np.zeros(size + 2 * step, np.uint8)
    return spare[-spare.__array_interface__["data"][0] % step :][:size].view(dtype).reshape(shape)


class _Lanes(types.Type):
    def __init__(self, scalar: Any, element: Any, width: int) -> None:
        super().__init__(name=f"Lanes({width} x {scalar})")
        self.scalar, self.vector = scalar, ir.VectorType(element, width)


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, kind.vector)


_FLOATS = _Lanes(types.float32, ir.FloatType(), WIDTH)
_FOUR = _Lanes(types.float32, ir.FloatType(), 4)
_SHORTS = _Lanes(types.int16, ir.IntType(16), SHORT_WIDTH)
_LANES = {lanes.scalar: lanes for lanes in (_FLOATS, _SHORTS)}


def _emitting(signature: Any, emit: Callable[..., Any]) -> tuple[Any, Callable[..., Any]]:
    """Let ``emit`` take the builder and the arguments, with each array as a pointer to its data."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        arguments = [
            context.make_array(kind)(context, builder, value).data
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(signature.args, arguments, strict=True)
        ]
        return emit(builder, *arguments)

    return signature, generate


def _address(builder: Any, data: Any, offset: Any, vector: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def _spread(builder: Any, scalar: Any, like: Any) -> Any:
    """Repeat a scalar as many times as ``like`` has lanes."""
    width = like.type.count
    first = builder.insert_element(ir.VectorType(scalar.type, width)(None), scalar, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, width)(None))


def _define(function: Any, emit: Callable[..., Any], *kinds: _Lanes, result: Any = None) -> None:
    """Give a Python operator or function of two values a meaning for each kind of lanes."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        like = next(each for each in arguments if isinstance(each.type, ir.VectorType))
        both = (
            each if each.type == like.type else _spread(builder, each, like) for each in arguments
        )
        return emit(builder, *both)

    pairs = [(kind, kind, kind) for kind in kinds]
    pairs += [(kind, kind, kind.scalar) for kind in kinds] + [(k, k.scalar, k) for k in kinds]
    cases = [(result or kind)(*arguments) for kind, *arguments in pairs]
    infer_global(function)(type("Lanes", (ConcreteTemplate,), {"cases": cases}))
    for case in cases:
        lower_builtin(function, *case.args)(generate)


def _above(builder: Any, first: Any, second: Any) -> Any:
    compare = builder.icmp_signed if first.type == _SHORTS.vector else builder.fcmp_ordered
    return compare(">", first, second)


def _bits_above(builder: Any, first: Any, second: Any) -> Any:
    bits = builder.bitcast(_above(builder, first, second), ir.IntType(first.type.count))
    return builder.zext(bits, ir.IntType(64))


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    # A product may be fused with a sum, but the order of sums is kept.
    _emit = partial(getattr(ir.IRBuilder, _instruction), flags=["contract"])
    _define(getattr(operator, _name), _emit, _FLOATS, _FOUR)
_define(max, lambda builder, a, b: builder.select(_above(builder, a, b), a, b), _FLOATS, _FOUR)
_define(min, lambda builder, a, b: builder.select(_above(builder, b, a), a, b), _FLOATS, _FOUR)
_define(operator.gt, _bits_above, _FLOATS, _SHORTS, result=types.int64)


def _loading(lanes: _Lanes, array: Any) -> Any:
    def emit(builder: Any, data: Any, offset: Any) -> Any:
        return builder.load(_address(builder, data, offset, lanes.vector), align=2)

    return _emitting(lanes(array, types.intp), emit)


@_operation
def load(_: Any, array: Any, offset: Any) -> Any:
    return _loading(_LANES[array.dtype], array)


@_operation
def load_four(_: Any, array: Any, offset: Any) -> Any:
    return _loading(_FOUR, array)


@_operation
def store(_: Any, array: Any, offset: Any, values: Any) -> Any:
    def emit(builder: Any, data: Any, offset: Any, values: Any) -> None:
        builder.store(values, _address(builder, data, offset, values.type), align=2)

    return _emitting(types.void(array, types.intp, _LANES[array.dtype]), emit)


def _prefetch(builder: Any, address: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    address = builder.bitcast(address, cgutils.voidptr_t)
    builder.call(function, [address, _INT32(0), _INT32(3), _INT32(1)])  # read, keep, data


@_operation
def gather(_: Any, array: Any, offset: Any, places: Any, first: Any, ahead: Any) -> Any:
    """Return as floats the values at ``offset + places[first:]``; prefetch those from ``ahead``."""

    def emit(builder: Any, data: Any, offset: Any, places: Any, first: Any, ahead: Any) -> Any:
        now, later = builder.gep(data, [offset]), builder.gep(data, [ahead])
        values = ir.VectorType(_LANES[array.dtype].vector.element, WIDTH)(None)
        for lane in map(_INT32, range(WIDTH)):
            place = builder.load(builder.gep(builder.gep(places, [first]), [lane]))
            values = builder.insert_element(values, builder.load(builder.gep(now, [place])), lane)
            _prefetch(builder, builder.gep(later, [place]))
        return values if array.dtype == types.float32 else builder.sitofp(values, _FLOATS.vector)

    return _emitting(_FLOATS(array, types.intp, places, types.intp, types.intp), emit)


@_operation
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to bring a value's cache line nearer."""

    def emit(builder: Any, data: Any, offset: Any) -> None:
        _prefetch(builder, builder.gep(data, [offset]))

    return _emitting(types.void(array, types.intp), emit)


@_operation
def zeros(_: Any) -> Any:
    return _emitting(_FLOATS(), lambda builder: _FLOATS.vector(None))


@_operation
def lane(_: Any, values: Any, place: Any) -> Any:
    return _emitting(types.float32(values, types.intp), ir.IRBuilder.extract_element)


@_operation
def minus_high_product(_: Any, values: Any, scale: Any, others: Any) -> Any:
    """Return the shorts ``values - (scale * others >> 16)``."""

    def emit(builder: Any, values: Any, scale: Any, others: Any) -> Any:
        wide, scales = ir.VectorType(_INT32, SHORT_WIDTH), _spread(builder, scale, others)
        product = builder.mul(builder.sext(scales, wide), builder.sext(others, wide))
        return builder.sub(values, builder.trunc(builder.lshr(product, wide(16)), values.type))

    return _emitting(_SHORTS(_SHORTS, types.int16, _SHORTS), emit)


@_operation
def scaled_where(_: Any, values: Any, scale: Any, marks: Any) -> Any:
    """Scale only the floats whose mark is not zero."""

    def emit(builder: Any, values: Any, scale: Any, marks: Any) -> Any:
        marked = builder.fcmp_unordered("!=", marks, marks.type(None))
        return builder.select(marked, builder.fmul(values, _spread(builder, scale, values)), values)

    return _emitting(values(values, types.float32, values), emit)


@_operation
def dot(_: Any, values: Any, others: Any) -> Any:
    def emit(builder: Any, values: Any, others: Any) -> Any:
        zero = values.type.element(-0.0)
        kind = ir.FunctionType(zero.type, [zero.type, values.type])
        name = f"llvm.vector.reduce.fadd.v{WIDTH}f32"
        total = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(total, [zero, builder.fmul(values, others)], fastmath=["reassoc"])

    return _emitting(types.float32(_FLOATS, _FLOATS), emit)


@_operation
def keeping(_: Any, values: Any, start: Any, stop: Any) -> Any:
    """Return the floats with zeros outside ``start:stop``."""

    def emit(builder: Any, values: Any, start: Any, stop: Any) -> Any:
        places = values.type([float(place) for place in range(WIDTH)])
        after = builder.fcmp_ordered(">=", places, _spread(builder, start, values))
        before = builder.fcmp_ordered("<", places, _spread(builder, stop, values))
        return builder.select(builder.and_(after, before), values, values.type(None))

    return _emitting(_FLOATS(_FLOATS, types.float32, types.float32), emit)


@_operation
def load_as_shorts(_: Any, array: Any, offset: Any, scale: Any, shift: Any) -> Any:
    """Return the floats from ``offset`` on, times ``scale``, cut to whole numbers, and shifted."""

    def emit(builder: Any, data: Any, offset: Any, scale: Any, shift: Any) -> Any:
        floats = ir.VectorType(ir.FloatType(), SHORT_WIDTH)
        values = builder.load(_address(builder, data, offset, floats), align=4)
        values = builder.fmul(values, _spread(builder, scale, values))
        whole = builder.fptosi(values, _SHORTS.vector)
        return builder.add(whole, _spread(builder, shift, whole))

    return _emitting(_SHORTS(array, types.intp, types.float32, types.int16), emit)


@_operation
def magnitudes(_: Any, values: Any) -> Any:
    def emit(builder: Any, values: Any) -> Any:
        if isinstance(values.type.element, ir.FloatType):
            kind, name = ir.FunctionType(values.type, [values.type]), f"llvm.fabs.v{WIDTH}f32"
            return builder.call(
                cgutils.get_or_insert_function(builder.module, kind, name), [values]
            )
        negative = builder.icmp_signed("<", values, values.type(None))
        return builder.select(negative, builder.sub(values.type(None), values), values)

    return _emitting(values(values), emit)


@_operation
def count_bits(_: Any, bits: Any) -> Any:
    return _emitting(types.int64(types.int64), lambda builder, bits: builder.ctpop(bits))
