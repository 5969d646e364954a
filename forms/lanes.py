"""Lanes: eight numbers that a kernel computes on at once, in one of the processor's registers.

They hold float32, int32 or truth values, and a plain number counts as eight of itself. They take
the usual operators, `abs`, `min` and `max` of two, and NumPy's `sqrt`, `floor`, `ceil` and `log2`.
Results are rounded as plain float32 would be. LLVM picks the instructions for each processor.

The functions here are for kernels alone. Arrays must be contiguous, and hold float32, int32, uint8
or truth values; int64 can be read, as int32. An index is a tuple, or else a place in the flattened
array. Nothing checks it, and it cannot count from the end.
"""

import operator
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
Lanes = Any

_I32, _FLAGS = ir.IntType(32), ("nnan", "nsz")


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"lanes({dtype})")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        vector = ir.VectorType(manager.lookup(kind.dtype).get_value_type(), LANES)
        super().__init__(manager, kind, vector)  # type: ignore[no-untyped-call]


_REAL, _WHOLE, _MASK = map(_Lanes, (types.float32, types.int32, types.boolean))


def _common(*kinds: Any) -> _Lanes:
    """The lanes that can hold all of these numbers, lanes or arrays' entries."""
    dtypes = [getattr(kind, "dtype", kind) for kind in kinds]
    if any(isinstance(dtype, types.Float) for dtype in dtypes):
        return _REAL
    return _MASK if all(isinstance(dtype, types.Boolean) for dtype in dtypes) else _WHOLE


class _Code:
    """Emits one operation. Its arguments are pairs of a Numba type and an LLVM value."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.ir = context, builder

    def number(self, given: Any, dtype: Any = types.intp) -> Any:
        return self.context.cast(self.ir, given[1], given[0], dtype)

    def lanes(self, given: Any, kind: _Lanes) -> Any:
        """Lanes of that kind, from other lanes or from a plain number."""
        vector = self.context.get_value_type(kind)
        if isinstance(given[0], _Lanes):
            return self.converted(given[1], vector.element)
        first = self.ir.insert_element(vector(None), self.number(given, kind.dtype), _I32(0))
        return self.shuffled(first, first, [0] * LANES)

    def converted(self, value: Any, element: Any) -> Any:
        """To entries of another LLVM type. Whole numbers of under 32 bits have no sign."""
        have, vector = value.type.element, ir.VectorType(element, value.type.count)
        if have == element:
            return value
        if not isinstance(element, ir.IntType):
            return self.ir.sitofp(self.converted(value, _I32), vector)
        if not isinstance(have, ir.IntType):
            return self.converted(self.ir.fptosi(value, ir.VectorType(_I32, LANES)), element)
        return (self.ir.zext if have.width < element.width else self.ir.trunc)(value, vector)

    def shuffled(self, a: Any, b: Any, order: Any) -> Any:
        return self.ir.shuffle_vector(a, b, ir.VectorType(_I32, len(order))(list(order)))

    def compared(self, sign: str, a: Any, b: Any) -> Any:
        if isinstance(a.type.element, ir.IntType):
            return self.ir.icmp_signed(sign, a, b)
        return self.ir.fcmp_ordered(sign, a, b, flags=_FLAGS)

    def call(self, name: str, result: Any, *values: Any) -> Any:
        kind = ir.FunctionType(result, [value.type for value in values])
        return self.ir.call(cgutils.get_or_insert_function(self.ir.module, kind, name), values)

    def place(self, array: Any, index: Any) -> Any:
        """The address of an entry."""
        fields = self.context.make_array(array[0])(self.context, self.ir, array[1])
        if isinstance(index[0], types.Integer):
            return self.ir.gep(fields.data, [self.number(index)])
        parts = zip(index[0], cgutils.unpack_tuple(self.ir, index[1]), strict=True)
        at = [self.number(part) for part in parts]
        return cgutils.get_item_pointer(self.context, self.ir, array[0], fields, at)

    def read(self, place: Any, count: int = LANES) -> Any:
        vector = ir.VectorType(place.type.pointee, count)
        return self.ir.load(self.ir.bitcast(place, vector.as_pointer()), align=1)

    def write(self, place: Any, value: Any) -> None:
        value = self.converted(value, place.type.pointee)
        self.ir.store(value, self.ir.bitcast(place, value.type.as_pointer()), align=1)

    def entries(self, value: Any, array: Any) -> Any:
        """What was read from an array, as lanes."""
        return self.converted(value, self.context.get_value_type(_common(array[0]).dtype))


def _operation(result: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """`result` is the type that it returns, or a function of its arguments' types."""

    def defined(emit: Callable[..., Any]) -> Callable[..., Any]:
        def lowered(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            made = emit(_Code(context, builder), *zip(signature.args, values, strict=True))
            return context.get_dummy_value() if made is None else made

        @wraps(emit)
        def typed(_: Any, *kinds: Any) -> Any:
            if any(isinstance(kind, types.Array) and kind.layout != "C" for kind in kinds):
                return None
            return (result if isinstance(result, types.Type) else result(*kinds))(*kinds), lowered

        operation: Callable[..., Any] = intrinsic(typed)
        return operation

    return defined


def _of_first(first: Any, *_: Any) -> _Lanes:
    return _common(first)


@_operation(_of_first)
def load(code: _Code, array: Any, index: Any) -> Any:
    """The eight entries from there on."""
    return code.entries(code.read(code.place(array, index)), array)


@_operation(types.none)
def store(code: _Code, array: Any, index: Any, value: Any) -> None:
    """Write eight entries. In an array of whole numbers, fractions are cut off."""
    code.write(code.place(array, index), code.lanes(value, _common(value[0])))


@_operation(_of_first)
def load_some(code: _Code, array: Any, index: Any, count: Any) -> Any:
    """As `load`, but of no more than `count` entries, at least 1. Other lanes repeat the last."""
    place, left = code.place(array, index), code.number(count)
    slot = cgutils.alloca_once(code.ir, ir.VectorType(place.type.pointee, LANES))
    with code.ir.if_else(code.ir.icmp_signed(">=", left, left.type(LANES)), True) as (full, short):
        with full:
            code.ir.store(code.read(place), slot)
        with short:
            value, last = slot.type.pointee(None), code.ir.sub(left, left.type(1))
            for k in map(left.type, range(LANES)):
                at = code.ir.select(code.ir.icmp_signed("<", k, left), k, last)
                value = code.ir.insert_element(value, code.ir.load(code.ir.gep(place, [at])), k)
            code.ir.store(value, slot)
    return code.entries(code.ir.load(slot), array)


@_operation(types.none)
def store_some(code: _Code, array: Any, index: Any, count: Any, value: Any) -> None:
    """As `store`, but it writes no more than `count` entries."""
    place, left = code.place(array, index), code.number(count)
    value = code.converted(code.lanes(value, _common(value[0])), place.type.pointee)
    with code.ir.if_else(code.ir.icmp_signed(">=", left, left.type(LANES)), True) as (full, short):
        with full:
            code.write(place, value)
        with short, cgutils.for_range(code.ir, left) as loop:
            entry = code.ir.extract_element(value, loop.index)
            code.ir.store(entry, code.ir.gep(place, [loop.index]))


@_operation(_of_first)
def load_block(code: _Code, array: Any, index: Any, stride: Any) -> Any:
    """Four entries from there on, and the four that lie `stride` further."""
    place = code.place(array, index)
    first, second = code.read(place, 4), code.read(code.ir.gep(place, [code.number(stride)]), 4)
    return code.entries(code.shuffled(first, second, range(LANES)), array)


@_operation(types.none)
def store_block(code: _Code, array: Any, index: Any, stride: Any, value: Any) -> None:
    """Write where `load_block` reads."""
    place = code.place(array, index)
    for k, one in enumerate((place, code.ir.gep(place, [code.number(stride)]))):
        code.write(one, code.shuffled(value[1], value[1], range(4 * k, 4 * k + 4)))


@_operation(types.none)
def store_woven(code: _Code, array: Any, index: Any, parts: Any) -> None:
    """The entries of a tuple of two to four lanes, from each in turn."""
    count, (a, b, c, d, *_) = len(parts[0]), 2 * cgutils.unpack_tuple(code.ir, parts[1])
    pairs = code.shuffled(a, b, range(2 * LANES)), code.shuffled(c, d, range(2 * LANES))
    order = [k // count + k % count * LANES for k in range(count * LANES)]
    code.write(code.place(array, index), code.shuffled(*pairs, order))


@_operation(_of_first)
def gather(code: _Code, array: Any, index: Any, offsets: Any) -> Any:
    """The entries that lie that far beyond `index`. No offset may be negative."""
    place = code.place(array, index)
    value = ir.VectorType(place.type.pointee, LANES)(None)
    for k in map(_I32, range(LANES)):
        offset = code.ir.zext(code.ir.extract_element(offsets[1], k), ir.IntType(64))
        value = code.ir.insert_element(value, code.ir.load(code.ir.gep(place, [offset])), k)
    return code.entries(value, array)


@_operation(_WHOLE)
def lane_numbers(code: _Code) -> Any:
    """0 to 7."""
    return ir.VectorType(_I32, LANES)(list(range(LANES)))


@_operation(_of_first)
def spread(code: _Code, number: Any) -> Any:
    """A plain number in every lane."""
    return code.lanes(number, _common(number[0]))


@_operation(_of_first)
def backward(code: _Code, value: Any) -> Any:
    """The lanes from last to first."""
    return code.shuffled(value[1], value[1], range(LANES)[::-1])


@_operation(lambda mask, a, b: _common(a, b) if mask == _MASK else a)
def where(code: _Code, mask: Any, a: Any, b: Any) -> Any:
    """`a if mask else b`, for lanes and for plain numbers."""
    if mask[0] != _MASK:
        return code.ir.select(mask[1], a[1], code.number(b, a[0]))
    return code.ir.select(mask[1], *(code.lanes(one, _common(a[0], b[0])) for one in (a, b)))


@_operation(types.intp)
def bits(code: _Code, mask: Any) -> Any:
    """A number whose bit k says whether lane k is true."""
    return code.ir.zext(code.ir.bitcast(mask[1], ir.IntType(LANES)), cgutils.intp_t)


@_operation(types.intp)
def first_bit(code: _Code, number: Any) -> Any:
    """Which is the lowest bit that is set: for a power of 2, its logarithm. Not for 0."""
    return code.ir.cttz(code.number(number), cgutils.true_bit)


@_operation(types.float32)
def highest(code: _Code, value: Any) -> Any:
    """The largest of eight float32."""
    top = value[1]
    for gap in (4, 2, 1):
        top = _extreme(code, ">", top, code.shuffled(top, top, [k ^ gap for k in range(LANES)]))
    return code.ir.extract_element(top, _I32(0))


def _extreme(code: _Code, sign: str, a: Any, b: Any) -> Any:
    return code.ir.select(code.compared(sign, a, b), a, b)


def _define(functions: Any, count: int, emit: Callable[..., Any], result: Any = None) -> None:
    """Teach Numba a function of `count` lanes, any but one of which may be a plain number."""

    def typed(*kinds: Any) -> Any:
        is_ours = all(isinstance(one, _Lanes | types.Number | types.Boolean) for one in kinds)
        return result or _common(*kinds) if is_ours and _Lanes in map(type, kinds) else None

    def lowered(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        code, given = _Code(context, builder), zip(signature.args, values, strict=True)
        return emit(code, *(code.lanes(one, _common(*signature.args)) for one in given))

    typer = (lambda a: typed(a)) if count == 1 else (lambda a, b: typed(a, b))
    plain = [(_Lanes, one) for one in (types.Number, types.Boolean)] * (count - 1)
    for function in functions:
        type_callable(function)(lambda _: typer)
        for kinds in [(_Lanes,) * count, *plain, *(pair[::-1] for pair in plain)]:
            lower_builtin(function, *kinds)(lowered)


def _arithmetic(on_wholes: str, on_reals: str = "") -> Callable[..., Any]:
    def emit(code: _Code, *values: Any) -> Any:
        if isinstance(values[0].type.element, ir.IntType):
            return getattr(code.ir, on_wholes)(*values)
        return getattr(code.ir, on_reals)(*values)

    return emit


for _name, _instructions in {
    "add": ("add", "fadd"),
    "sub": ("sub", "fsub"),
    "mul": ("mul", "fmul"),
    "truediv": ("", "fdiv"),
    "and": ("and_",),
    "or": ("or_",),
    "lshift": ("shl",),
    "rshift": ("ashr",),
}.items():
    _both = getattr(operator, f"__{_name}__"), getattr(operator, f"__i{_name}__")
    _define(_both, 2, _arithmetic(*_instructions))
_define([operator.neg], 1, _arithmetic("neg", "fneg"))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define([getattr(operator, _name)], 2, lambda c, a, b, s=_sign: c.compared(s, a, b), _MASK)
_define([max], 2, lambda code, a, b: _extreme(code, ">", a, b))
_define([min], 2, lambda code, a, b: _extreme(code, "<", a, b))
for _function in (abs, np.sqrt, np.floor, np.ceil, np.log2):
    _name = "llvm.{}.v8f32".format("fabs" if _function is abs else _function.__name__)
    _define([_function], 1, lambda code, a, name=_name: code.call(name, a.type, a))
