"""SIMD vectors as values in numba kernels.

numba's auto-vectorizer does not handle loops that compress, gather or transpose, so a `Vector` is an explicit LLVM
vector of WIDTH lanes. Arithmetic and comparison operators apply per lane, and a scalar operand is converted to the
vector's element type. Arrays must be C-contiguous and are addressed by flat index. Indices are checked only under
NUMBA_BOUNDSCHECK=1.

`where`, `maximum`, `minimum`, `sqrt`, `floor`, `absolute` and `convert` also accept scalars, in Python and on any numba
target, so that one formula serves both CPU vectors and GPU threads.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, overload, register_model, type_callable


def select_width(cpu_features: str) -> int:
    """Return the number of float32 lanes in one register, given LLVM's comma-separated `cpu_features`."""
    enabled = cpu_features.split(",")
    return 16 if "+avx512f" in enabled else 8 if "+avx" in enabled else 4  # 4 for NEON and SSE


_TARGET_FEATURES = numba.config.CPU_FEATURES
WIDTH = select_width(get_host_cpu_features() if _TARGET_FEATURES is None else _TARGET_FEATURES)
LINE_WORDS = 16  # 32-bit elements per cache line
LANE_BITS = (1 << WIDTH) - 1
_INT32 = ir.IntType(32)
_IOTA = ir.Constant(ir.VectorType(_INT32, WIDTH), list(range(WIDTH)))


def round_up(count: int) -> int:
    """Return the smallest multiple of WIDTH that is at least `count`."""
    return -(-count // WIDTH) * WIDTH


class Vector(types.Type):
    """The numba type of WIDTH values of `dtype`. A vector of booleans is a mask."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), WIDTH))


_MASK = Vector(types.boolean)


class _Emitter:
    """Emits the LLVM instructions of one call. A `position` is the index of one of the call's arguments."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.types, self.result_type = signature.args, signature.return_type

    def get_vector(self, position: int, vector_type: Vector) -> Any:
        if isinstance(self.types[position], Vector):
            return self.values[position]
        undefined = ir.Constant(self.context.get_value_type(vector_type), ir.Undefined)
        scalar = self.context.cast(self.builder, self.values[position], self.types[position], vector_type.dtype)
        return self.shuffle(self.builder.insert_element(undefined, scalar, _INT32(0)), undefined, [0] * WIDTH)

    def get_index(self, position: int) -> Any:
        return self.context.cast(self.builder, self.values[position], self.types[position], types.intp)

    def get_address(self, position: int, index: Any, checked_count: int = WIDTH) -> Any:
        array = self.context.make_array(self.types[position])(self.context, self.builder, self.values[position])
        if self.context.enable_boundscheck and checked_count:
            for end in (index, self.builder.add(index, index.type(checked_count - 1))):
                cgutils.do_boundscheck(self.context, self.builder, end, array.nitems)
        return self.builder.gep(array.data, [index])

    def get_strided_index(self, position: int, row: int) -> Any:
        """Return argument `position` + `row` * argument `position + 1`."""
        offset = self.builder.mul(self.get_index(position + 1), cgutils.intp_t(row))
        return self.builder.add(self.get_index(position), offset)

    def make_array(self, data: Any, size: Any) -> Any:
        array = self.context.make_array(self.result_type)(self.context, self.builder)
        itemsize = cgutils.intp_t(self.context.get_abi_sizeof(data.type.pointee))
        self.context.populate_array(array, data=data, shape=[size], strides=[itemsize], itemsize=itemsize, meminfo=None)
        return array._getvalue()

    def shuffle(self, first: Any, second: Any, lanes: list[int]) -> Any:
        return self.builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT32, len(lanes)), lanes))

    def call(self, name: str, return_type: Any, *args: Any) -> Any:
        function_type = ir.FunctionType(return_type, [arg.type for arg in args])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, function_type, name), args)

    def call_on_vector(self, name: str, vector: Any, *args: Any) -> Any:
        return self.call(f"llvm.{name}.v{WIDTH}{vector.type.element.intrinsic_name}", vector.type, vector, *args)

    def load(self, address: Any, count: int = WIDTH) -> Any:
        vector_type = ir.VectorType(address.type.pointee, count)
        return self.builder.load(self.builder.bitcast(address, vector_type.as_pointer()), align=1)

    def store(self, address: Any, vector: Any) -> None:
        self.builder.store(vector, self.builder.bitcast(address, vector.type.as_pointer()), align=1)

    def compress(self, vector: Any, bits: Any) -> Any:
        """Move the 32-bit lanes whose bit is set to the front. The other lanes receive lane 0, or zero."""
        builder = self.builder
        if WIDTH == 16:
            mask = builder.bitcast(builder.trunc(bits, ir.IntType(WIDTH)), ir.VectorType(ir.IntType(1), WIDTH))
            return self.call_on_vector("experimental.vector.compress", vector, mask, ir.Constant(vector.type, None))
        # Without AVX-512, LLVM expands that intrinsic lane by lane. It compiles the loop below to one permutation
        # instruction: of 32-bit lanes with AVX2, and of bytes with NEON and SSE.
        lane_type = _INT32 if WIDTH == 8 else ir.IntType(8)
        source = result = builder.bitcast(vector, ir.VectorType(lane_type, 32 * WIDTH // lane_type.width))
        order = self.load_compression_order(bits, lane_type)
        for lane in map(_INT32, range(source.type.count)):
            element = builder.extract_element(source, builder.extract_element(order, lane))
            result = builder.insert_element(result, element, lane)
        return builder.bitcast(result, vector.type)

    def load_compression_order(self, bits: Any, lane_type: Any) -> Any:
        """Return the indices of the elements of `lane_type` that make up the 32-bit lanes whose bit is set."""
        ratio = 32 // lane_type.width
        count, builder = WIDTH * ratio, self.builder
        table = b"".join(
            bytes(index for index in range(count) if mask >> index // ratio & 1).ljust(count, b"\0")
            for mask in range(LANE_BITS + 1)
        )
        orders = self.context.insert_unique_const(builder.module, f".orders{count}", cgutils.make_bytearray(table))
        offset = builder.mul(builder.and_(bits, bits.type(LANE_BITS)), bits.type(count))
        order = self.load(builder.gep(builder.bitcast(orders, cgutils.voidptr_t), [offset]), count)
        return order if ratio > 1 else builder.zext(order, ir.VectorType(lane_type, count))


def _register(function: Any, infer_type: Any, emit: Callable[[_Emitter], Any], signatures: Any = None) -> None:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = emit(_Emitter(context, builder, signature, values))
        return context.get_dummy_value() if result is None else result

    type_callable(function)(lambda _: infer_type)
    for signature in signatures or [(types.VarArg(types.Any),)]:
        lower_builtin(function, *signature)(lower)


def _operation(infer_type: Callable[..., Any]) -> Callable[[Callable[[_Emitter], Any]], Any]:
    """Make an emitting function callable in kernels. `infer_type` maps argument types to the result type."""

    def define(emit: Callable[[_Emitter], Any]) -> Any:
        def stub(*_: Any) -> Any:
            raise TypeError(f"{emit.__name__} can only be called in a kernel")

        stub.__name__, stub.__doc__ = emit.__name__, emit.__doc__
        _register(stub, infer_type, emit)
        return stub

    return define


def _elementwise(infer_type: Callable[..., Any], emit: Callable[[_Emitter], Any]) -> Callable[[Any], Any]:
    """Make a Python function of scalars callable in kernels, with scalars or with vectors."""

    def define(function: Any) -> Any:
        _register(function, infer_type, emit)
        overload(function, strict=False, jit_options={"forceinline": True}, target="generic")(
            lambda *arg_types: None if any(isinstance(arg, Vector) for arg in arg_types) else function
        )
        return function

    return define


def _get_common_type(*operands: Any) -> Vector | None:
    kinds = {kind for kind in operands if not isinstance(kind, types.Number)}
    return kinds.pop() if len(kinds) == 1 and isinstance(next(iter(kinds)), Vector) else None


def _register_operator(function: Any, float_opcode: str, integer_opcode: str, is_comparison: bool = False) -> None:
    def infer_type(left: Any, right: Any) -> Any:
        common = _get_common_type(left, right)
        return _MASK if common and is_comparison else common

    def emit(out: _Emitter) -> Any:
        common: Any = _get_common_type(*out.types)
        left, right, is_float = out.get_vector(0, common), out.get_vector(1, common), common.dtype in types.real_domain
        if is_comparison:
            return (out.builder.fcmp_ordered if is_float else out.builder.icmp_signed)(float_opcode, left, right)
        if is_float:  # a product and a sum may fuse, but nothing is reordered
            return getattr(out.builder, float_opcode)(left, right, flags=("contract",))
        return getattr(out.builder, integer_opcode)(left, right)

    _register(function, infer_type, emit, [(Vector, Vector), (Vector, types.Number), (types.Number, Vector)])


for _name, *_opcodes in (
    ("add", "fadd", "add"),
    ("sub", "fsub", "sub"),
    ("mul", "fmul", "mul"),
    ("truediv", "fdiv", "sdiv"),
    ("and_", "", "and_"),
    ("or_", "", "or_"),
    ("lshift", "", "shl"),
    ("rshift", "", "ashr"),
):
    for _function in (_name, "i" + _name.rstrip("_")):
        _register_operator(getattr(operator, _function), _opcodes[0], _opcodes[1])
for _name, _symbol in (("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">="), ("eq", "==")):
    _register_operator(getattr(operator, _name), _symbol, _symbol, is_comparison=True)


def _emit_select(out: _Emitter, mask: Any, first: int) -> Any:
    return out.builder.select(mask, out.get_vector(first, out.result_type), out.get_vector(first + 1, out.result_type))


def _emit_extremum(out: _Emitter, symbol: str) -> Any:
    compare = out.builder.fcmp_ordered if out.result_type.dtype in types.real_domain else out.builder.icmp_signed
    return _emit_select(out, compare(symbol, *(out.get_vector(position, out.result_type) for position in (0, 1))), 0)


def _emit_conversion(out: _Emitter) -> Any:
    source, target = out.types[0].dtype, out.result_type.dtype
    if source == target:
        return out.values[0]
    if types.int32 in (source, target):
        opcode = "sitofp" if source == types.int32 else "fptosi"
    else:
        opcode = "fpext" if target == types.float64 else "fptrunc"
    return getattr(out.builder, opcode)(out.values[0], out.context.get_value_type(out.result_type))


def _infer_choice(mask: Any, if_true: Any, if_false: Any) -> Any:
    return _get_common_type(if_true, if_false) if mask == _MASK else None


@_elementwise(_infer_choice, lambda out: _emit_select(out, out.values[0], 1))
def where(mask: Any, if_true: Any, if_false: Any) -> Any:
    """Return `if_true` where `mask` is set, and `if_false` elsewhere."""
    return if_true if mask else if_false


@_elementwise(lambda left, right: _get_common_type(left, right), lambda out: _emit_extremum(out, ">"))
def maximum(left: Any, right: Any) -> Any:
    """Return the larger value; `right` if either is NaN."""
    return left if left > right else right


@_elementwise(lambda left, right: _get_common_type(left, right), lambda out: _emit_extremum(out, "<"))
def minimum(left: Any, right: Any) -> Any:
    """Return the smaller value; `right` if either is NaN."""
    return left if left < right else right


@_elementwise(lambda value: _get_common_type(value), lambda out: out.call_on_vector("sqrt", *out.values))
def sqrt(value: Any) -> Any:
    """Return the square root of a float."""
    return math.sqrt(value)


@_elementwise(lambda value: _get_common_type(value), lambda out: out.call_on_vector("floor", *out.values))
def floor(value: Any) -> Any:
    """Round a float down to a float."""
    return np.floor(value)


@_elementwise(lambda value: _get_common_type(value), lambda out: out.call_on_vector("fabs", *out.values))
def absolute(value: Any) -> Any:
    """Return the absolute value of a float."""
    return abs(value)


@_elementwise(lambda value, dtype: _get_common_type(value) and Vector(dtype.dtype), _emit_conversion)
def convert(value: Any, dtype: Any) -> Any:
    """Convert among np.float32, np.float64 and np.int32. Floats are truncated toward zero."""
    return dtype(value)


@_operation(lambda value, dtype: Vector(dtype.dtype))
def splat(out: _Emitter) -> Any:
    """`splat(value, dtype)`: the scalar `value` in every lane."""
    return out.get_vector(0, out.result_type)


@_operation(lambda: Vector(types.int32))
def iota(out: _Emitter) -> Any:
    """`iota()`: each lane's index."""
    return _IOTA


@_operation(lambda vector, dtype: Vector(dtype.dtype))
def reinterpret(out: _Emitter) -> Any:
    """`reinterpret(vector, dtype)`: the same bits as another type of equal size."""
    return out.builder.bitcast(out.values[0], out.context.get_value_type(out.result_type))


@_operation(lambda count: _MASK)
def mask_prefix(out: _Emitter) -> Any:
    """`mask_prefix(count)`: a mask of the first `count` lanes. `count` may be negative or above WIDTH."""
    return out.builder.icmp_signed("<", _IOTA, out.get_vector(0, Vector(types.int32)))


@_operation(lambda mask: types.intp)
def to_bits(out: _Emitter) -> Any:
    """`to_bits(mask)`: an integer whose bit i is lane i."""
    return out.builder.zext(out.builder.bitcast(out.values[0], ir.IntType(WIDTH)), cgutils.intp_t)


@_operation(lambda bits: types.intp)
def count_lanes(out: _Emitter) -> Any:
    """`count_lanes(bits)`: the population count of the lowest WIDTH bits."""
    return out.builder.ctpop(out.builder.and_(out.get_index(0), cgutils.intp_t(LANE_BITS)))


@_operation(lambda array, index: Vector(array.dtype))
def load(out: _Emitter) -> Any:
    """`load(array, index)`: WIDTH consecutive elements."""
    return out.load(out.get_address(0, out.get_index(1)))


@_operation(lambda array, index, vector: types.none if vector == Vector(array.dtype) else None)
def store(out: _Emitter) -> None:
    """`store(array, index, vector)`: write WIDTH consecutive elements."""
    out.store(out.get_address(0, out.get_index(1)), out.values[2])


@_operation(lambda array, index, vector, bits: types.none if vector == Vector(array.dtype) else None)
def store_compressed(out: _Emitter) -> None:
    """`store_compressed(array, index, vector, bits)`: write the 32-bit lanes whose bit is set, padded to WIDTH."""
    out.store(out.get_address(0, out.get_index(1)), out.compress(out.values[2], out.get_index(3)))


@_operation(lambda array, index, base, bits: types.none if array.dtype == types.int32 else None)
def store_indices(out: _Emitter) -> None:
    """`store_indices(array, index, base, bits)`: write base + i for each set bit i, padded to WIDTH with `base`."""
    bits = out.get_index(3)
    lanes = out.compress(_IOTA, bits) if WIDTH == 16 else out.load_compression_order(bits, _INT32)
    out.store(out.get_address(0, out.get_index(1)), out.builder.add(lanes, out.get_vector(2, Vector(types.int32))))


@_operation(lambda array, index, for_write: types.none)
def prefetch(out: _Emitter) -> None:
    """`prefetch(array, index, for_write)`: start loading one cache line. `index` may be out of bounds."""
    address = out.builder.bitcast(out.get_address(0, out.get_index(1), 0), cgutils.voidptr_t)
    with out.builder.if_else(out.values[2]) as branches:  # LLVM needs a constant, and removes the unused branch
        for branch, for_write in zip(branches, (1, 0), strict=True):
            with branch:
                out.call("llvm.prefetch.p0", ir.VoidType(), address, _INT32(for_write), _INT32(3), _INT32(1))


@_operation(lambda array, indices: Vector(array.dtype))
def gather(out: _Emitter) -> Any:
    """`gather(array, indices)`: the element at each lane's index."""
    result = ir.Constant(out.context.get_value_type(out.result_type), ir.Undefined)
    for lane in map(_INT32, range(WIDTH)):
        index = out.builder.sext(out.builder.extract_element(out.values[1], lane), cgutils.intp_t)
        result = out.builder.insert_element(result, out.builder.load(out.get_address(0, index, 1)), lane)
    return result


@_operation(lambda records, indices, start, stride: types.UniTuple(Vector(records.dtype), 4))
def gather_records(out: _Emitter) -> Any:
    """`gather_records(records, indices, start, stride)`: four vectors, the columns of an (n, 4) array.

    Lane i holds `records[indices[start + i * stride]]`. One load per record and a transposition take half the time of
    three hardware gathers.
    """
    builder, rows = out.builder, []
    for lane in range(WIDTH):
        index = builder.zext(builder.load(out.get_address(1, out.get_strided_index(2, lane), 1)), cgutils.intp_t)
        rows.append(out.load(out.get_address(0, builder.shl(index, index.type(2)), 4), 4))
    return out.context.make_tuple(builder, out.result_type, _transpose_quads(out, rows))


def _transpose_quads(out: _Emitter, rows: list[Any]) -> list[Any]:
    """Transpose WIDTH rows of four elements into four vectors, with shuffles that stay within 128 bits."""

    def interleave(first: Any, second: Any, pattern: tuple[int, ...], offset: int) -> Any:
        return out.shuffle(first, second, [quad + lane + offset for quad in range(0, WIDTH, 4) for lane in pattern])

    while len(rows) > 4:  # concatenate, until rows[i] holds the original rows i, i + 4, ...
        lanes = list(range(2 * rows[0].type.count))
        rows = [out.shuffle(rows[i], rows[i + 4], lanes) for i in range(len(rows)) if not i & 4]
    pairs = [interleave(rows[i], rows[i + 1], (0, WIDTH, 1, WIDTH + 1), offset) for offset in (0, 2) for i in (0, 2)]
    return [interleave(pairs[i], pairs[i + 1], (0, 1, WIDTH, WIDTH + 1), offset) for i in (0, 2) for offset in (0, 2)]


@_operation(lambda source, start, stride, target, target_start, target_stride: types.none)
def transpose(out: _Emitter) -> None:
    """`transpose(source, start, stride, target, target_start, target_stride)`: copy a WIDTH x WIDTH tile of bits."""
    for column in range(0, WIDTH, 4):
        rows = []
        for row in range(WIDTH):
            index = out.builder.add(out.get_strided_index(1, row), cgutils.intp_t(column))
            rows.append(out.load(out.get_address(0, index, 4), 4))
        for offset, vector in enumerate(_transpose_quads(out, rows)):
            out.store(out.get_address(3, out.get_strided_index(4, column + offset)), vector)


@_operation(lambda vectors: types.Array(vectors.dtype.dtype, 1, "C"))
def flatten(out: _Emitter) -> Any:
    """`flatten(vectors)`: a view of the lanes of a `vector_array`."""
    vectors = out.context.make_array(out.types[0])(out.context, out.builder, out.values[0])
    data = out.builder.bitcast(vectors.data, vectors.data.type.pointee.element.as_pointer())
    return out.make_array(data, out.builder.mul(vectors.nitems, cgutils.intp_t(WIDTH)))


@intrinsic(prefer_literal=True)
def unroll(typing_context: Any, count: Any, function: Any, arguments: Any) -> Any:
    """`unroll(count, function, arguments)`: call `function(index, *arguments)` for each index below a constant `count`.

    LLVM unrolls only short loops by itself. In each copy of an `inlined` function, `index` is a constant.
    """
    if not isinstance(count, types.IntegerLiteral):
        return None
    call = typing_context.resolve_function_type(function, (types.intp, *map(types.unliteral, arguments)), {})

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for index in range(count.literal_value):
            call_arguments = cgutils.intp_t(index), *cgutils.unpack_tuple(builder, values[2])
            context.get_function(function, call)(builder, call_arguments)

    return types.none(count, function, arguments), lower


def _define_stack_allocator(get_item_type: Callable[[Any], Any]) -> Any:
    def allocate(typing_context: Any, size: Any, dtype: Any) -> Any:
        if not isinstance(size, types.IntegerLiteral):
            return None

        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            data = cgutils.alloca_once(builder, context.get_data_type(signature.return_type.dtype), size.literal_value)
            data.align = 64
            return _Emitter(context, builder, signature, values).make_array(data, cgutils.intp_t(size.literal_value))

        return types.Array(get_item_type(dtype.dtype), 1, "C")(size, dtype), lower

    return intrinsic(prefer_literal=True)(allocate)


# Called as (size, dtype) with a constant size: an uninitialized array of scalars or vectors, valid during the caller.
stack_array = _define_stack_allocator(lambda dtype: dtype)
vector_array = _define_stack_allocator(Vector)
