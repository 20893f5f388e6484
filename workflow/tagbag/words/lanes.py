"""Sixteen float32 values as one Numba value.

The lasso's inner loops are a few dozen values long. There, the checks and remainder loops that
come with automatic vectorisation cost more than the arithmetic. LLVM maps these operations to
whatever vector registers the processor has. Nothing here checks bounds: arrays are C-contiguous,
offsets count values from the array's start, and callers pad to a multiple of ``WIDTH``.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 16
_operation: Any = (
    intrinsic  # callers do not pass the first argument, which type checkers would miss
)
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


def _spread(builder: Any, scalar: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


@_operation
def load(_: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _LANES(array, types.intp), emit


@_operation
def store(_: Any, array: Any, offset: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, _LANES), emit


@_operation
def minus_scaled(_: Any, values: Any, scale: Any, others: Any) -> Any:
    """Return ``values - scale * others``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        product = builder.fmul(_spread(builder, arguments[1]), arguments[2], flags=["contract"])
        return builder.fsub(arguments[0], product, flags=["contract"])

    return _LANES(_LANES, types.float32, _LANES), emit


@_operation
def scaled(_: Any, values: Any, scale: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fmul(arguments[0], _spread(builder, arguments[1]))

    return _LANES(_LANES, types.float32), emit


@_operation
def keeping(_: Any, values: Any, start: Any, stop: Any) -> Any:
    """Return the values with zeros outside ``start:stop``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        places = _VECTOR([float(place) for place in range(WIDTH)])
        after = builder.fcmp_ordered(">=", places, _spread(builder, arguments[1]))
        before = builder.fcmp_ordered("<", places, _spread(builder, arguments[2]))
        return builder.select(builder.and_(after, before), arguments[0], _VECTOR(None))

    return _LANES(_LANES, types.float32, types.float32), emit


@_operation
def exceeding(_: Any, values: Any, level: Any) -> Any:
    """Return an integer whose bit i says whether ``|values[i]| > level``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        absolute = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fabs.v{WIDTH}f32")
        sizes = builder.call(absolute, [arguments[0]])
        above = builder.fcmp_ordered(">", sizes, _spread(builder, arguments[1]))
        return builder.zext(builder.bitcast(above, ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(_LANES, types.float32), emit


@_operation
def count_bits(_: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), emit
