"""Instructions on registers, each with what the PTX ISA's pseudocode makes of its operands.

A row has the text, a letter for the type of the result and of each operand, and the formula.
"""

import itertools
import math
import operator
import struct
from fractions import Fraction

import numpy

# The constraint and the format for `struct`.
TYPES = {
    "u": ("r", "I"),
    "s": ("r", "i"),
    "U": ("l", "Q"),
    "S": ("l", "q"),
    "w": ("h", "H"),
    "f": ("f", "f"),
    "d": ("d", "d"),
    "h": ("h", "e"),
}
WIDTHS = {"u": 32, "s": 32, "U": 64, "S": 64, "w": 16}


def bit(a, i):
    return a >> i & 1


def from_bits(bits):
    return sum(each << i for i, each in enumerate(bits))


def clamp(x, low, high):
    return max(low, min(x, high))


def signed(x, width):
    return (x + 2 ** (width - 1)) % 2**width - 2 ** (width - 1)


def bfe(a, b, c, msb, is_signed):
    position, length = b & 255, c & 255
    sign = bit(a, min(position + length - 1, msb)) if is_signed and length else 0
    return from_bits(
        bit(a, position + i) if i < length and position + i <= msb else sign for i in range(msb + 1)
    )


def bfi(a, b, c, d, msb):
    position, length = c & 255, d & 255
    return from_bits(
        bit(a, i - position) if 0 <= i - position < length else bit(b, i) for i in range(msb + 1)
    )


def bfind(a):
    return (~a if a < 0 else a).bit_length() - 1


def pick_bytes(a, b, selectors):
    pool = struct.pack("<II", a, b)
    picked = (255 * (pool[s & 7] >> 7) if s & 8 else pool[s] for s in selectors)
    return int.from_bytes(bytes(picked), "little")


def lop3(table):
    return lambda *abc: from_bits(
        bit(table, from_bits(bit(x, i) for x in reversed(abc))) for i in range(32)
    )


def lanes(word, kind):
    return struct.unpack(f"<{4 // struct.calcsize(kind)}{kind}", struct.pack("<I", word % 2**32))


def packed(values, kind):
    return int.from_bytes(struct.pack(f"<{len(values)}{kind}", *values), "little")


def lanewise(function, kind):
    return lambda a, b, _=0: packed([*map(function, lanes(a, kind), lanes(b, kind))], kind)


def rounded(exact, mode, kind=numpy.float32):
    """Of the numbers around an exact value, the one that a rounding mode asks for."""
    near = kind(float(exact))
    around = [numpy.nextafter(near, kind(-math.inf)), near, numpy.nextafter(near, kind(math.inf))]
    low = max(x for x in around if Fraction(float(x)) <= exact)
    high = min(x for x in around if Fraction(float(x)) >= exact)
    return float({"rn": near, "rm": low, "rp": high, "rz": low if exact > 0 else high}[mode])


def exactly(function, mode, kind=numpy.float32):
    return lambda *values: rounded(function(*map(Fraction, values)), mode, kind)


def tf32(a):
    step = 2.0 ** (math.frexp(a)[1] - 11)
    return packed([math.copysign(math.floor(abs(a) / step + 0.5) * step, a)], "f")


def _integer_rows(t, name):
    width, is_signed = WIDTHS[t], name[0] == "s"
    raw = f"b{width}"
    yield f"add.{name}", t * 3, operator.add
    yield f"mul.hi.{name}", t * 3, lambda a, b: a * b >> width
    yield f"mad.lo.{name}", t * 4, lambda a, b, c: a * b + c
    yield f"mad.hi.{name}", t * 4, lambda a, b, c: (a * b >> width) + c
    yield f"sad.{name}", t * 4, lambda a, b, c: abs(a - b) + c
    yield f"div.{name}", t * 3, lambda a, b: int(Fraction(a, b)) if b else None
    yield f"rem.{name}", t * 3, lambda a, b: a - b * int(Fraction(a, b)) if b else None
    yield f"min.{name}", t * 3, min
    yield f"shr.{name}", t * 2 + "u", lambda a, b: a >> min(b, width)
    yield f"bfind.{name}", "u" + t, bfind
    yield f"bfind.shiftamt.{name}", "u" + t, lambda a: -1 if bfind(a) < 0 else width - 1 - bfind(a)
    yield f"bfe.{name}", t * 2 + "uu", lambda *abc: bfe(*abc, width - 1, is_signed)
    if is_signed:
        yield f"abs.{name}", t * 2, abs
        yield f"neg.{name}", t * 2, operator.neg
        return
    yield f"shl.{raw}", t * 2 + "u", lambda a, b: a << min(b, width)
    yield f"clz.{raw}", "u" + t, lambda a: width - a.bit_length()
    yield f"popc.{raw}", "u" + t, int.bit_count
    yield f"brev.{raw}", t * 2, lambda a: int(f"{a:0{width}b}"[::-1], 2)
    yield f"bfi.{raw}", t * 3 + "uu", lambda *abcd: bfi(*abcd, width - 1)


_PERMUTE_MODES = {
    "f4e": lambda c, i: c + i,
    "b4e": lambda c, i: (c - i) % 8,
    "rc8": lambda c, i: c,
    "ecl": max,
    "ecr": min,
    "rc16": lambda c, i: c % 2 * 2 + i % 2,
}
_ROUNDED = {
    "add": ("ff", operator.add),
    "mul": ("ff", operator.mul),
    "fma": ("fff", lambda a, b, c: a * b + c),
    "div": ("ff", operator.truediv),
}
_WHOLE = {"rni": round, "rzi": math.trunc, "rmi": math.floor, "rpi": math.ceil}
_WITH_CARRY = "{{ .reg .u32 a<2>, b<2>; mov.b64 {{a0, a1}}, %1; mov.b64 {{b0, b1}}, %2; {}"
_WITH_CARRY += "mov.b64 %0, {{a0, a1}}; }}"
_IF = "{{ .reg .pred p, q; {}; selp.u32 %0, 1, 0, p; @q add.u32 %0, %0, 2; }}"

EXACT = [
    *itertools.chain(*map(_integer_rows, "usUS", ("u32", "s32", "u64", "s64"))),
    ("mul.lo.u16", "www", operator.mul),
    ("mul.wide.s32", "Sss", operator.mul),
    ("mad.wide.u32", "UuuU", lambda a, b, c: a * b + c),
    ("sub.sat.s32", "sss", lambda a, b: clamp(a - b, -(2**31), 2**31 - 1)),
    ("mul24.hi.s32", "sss", lambda a, b: signed(a, 24) * signed(b, 24) >> 16),
    ("mad24.lo.u32", "uuuu", lambda a, b, c: a % 2**24 * (b % 2**24) + c),
    ("cnot.b32", "uu", operator.not_),
    ("lop3.b32 %0, %1, %2, %3, (0xf0 & 0xcc) | ~0xaa & 0xff;", "uuuu", lambda a, b, c: a & b | ~c),
    ("lop3.b32 %0, %1, %2, %3, 0x9c;", "uuuu", lop3(0x9C)),
    ("shf.l.wrap.b32", "uuuu", lambda a, b, c: (b << 32 | a) << c % 32 >> 32),
    ("shf.r.clamp.b32", "uuuu", lambda a, b, c: (b << 32 | a) >> min(c, 32)),
    ("bmsk.clamp.b32", "uuu", lambda a, b: from_bits(a <= i < a + b for i in range(32))),
    ("szext.wrap.s32", "ssu", lambda a, b: signed(a, b % 32) if b % 32 else 0),
    ("prmt.b32", "uuuu", lambda a, b, c: pick_bytes(a, b, [c >> 4 * i & 15 for i in range(4)])),
    *(
        (
            f"prmt.b32.{mode}",
            "uuuu",
            lambda a, b, c, f=f: pick_bytes(a, b, map(f, [c & 3] * 4, range(4))),
        )
        for mode, f in _PERMUTE_MODES.items()
    ),
    (_WITH_CARRY.format("add.cc.u32 a0, a0, b0; addc.u32 a1, a1, b1;"), "UUU", operator.add),
    (_WITH_CARRY.format("sub.cc.u32 a0, a0, b0; subc.u32 a1, a1, b1;"), "UUU", operator.sub),
    (
        _WITH_CARRY.format("mad.lo.cc.u32 a0, b0, b1, a0; madc.hi.u32 a1, b0, b1, a1;"),
        "UUU",
        lambda a, b: a + (b >> 32) * (b % 2**32),
    ),
    ("dp4a.s32.u32", "uuuu", lambda a, b, c: int(numpy.dot(lanes(a, "b"), lanes(b, "B"))) + c),
    (
        "dp2a.hi.u32.s32",
        "uuuu",
        lambda a, b, c: int(numpy.dot(lanes(a, "H"), lanes(b, "b")[2:])) + c,
    ),
    (
        "vabsdiff4.u32.u32.u32.add",
        "uuuu",
        lambda a, b, c: (
            c + sum(abs(x - y) for x, y in zip(lanes(a, "B"), lanes(b, "B"), strict=True))
        ),
    ),
    ("vadd2.s32.s32.s32.sat", "uuuu", lanewise(lambda a, b: clamp(a + b, -32768, 32767), "h")),
    ("vset4.u32.u32.lt", "uuuu", lanewise(operator.lt, "B")),
    ("vmin.s32.s32.s32.max", "ssss", lambda a, b, c: max(min(a, b), c)),
    ("vsub.u32.u32.s32 %0, %1.b2, %2.h1;", "uuu", lambda a, b: lanes(a, "B")[2] - lanes(b, "h")[1]),
    ("vshr.u32.u32.u32.clamp.add", "uuuu", lambda a, b, c: (a >> min(b, 32)) + c),
    (_IF.format("setp.lt.s32 p|q, %1, %2"), "uss", lambda a, b: 1 if a < b else 2),
    (
        _IF.format("setp.hs.u32 q, %1, 33; not.pred q, q; setp.gt.xor.u32 p, %1, %2, !q"),
        "uuu",
        lambda a, b: ((a > b) ^ (a >= 33)) + 2 * (a < 33),
    ),
    ("set.le.u32.f32", "uff", lambda a, b: -(a <= b)),
    ("slct.u32.s32", "uuus", lambda a, b, c: a if c >= 0 else b),
    ("cvt.s64.s32", "Ss", int),
    ("cvt.s8.s32", "ss", lambda a: signed(a, 8)),
    ("cvt.sat.u16.s32", "ws", lambda a: clamp(a, 0, 65535)),
    *(
        (f"{name}.{mode}.f32", "f" + operands, exactly(function, mode))
        for name, (operands, function) in _ROUNDED.items()
        for mode in ("rn", "rz", "rm", "rp")
    ),
    ("sub.rm.f64", "ddd", exactly(operator.sub, "rm", numpy.float64)),
    ("add.sat.f32", "fff", lambda a, b: clamp(a + b, 0, 1)),
    ("max.f32", "fff", max),
    ("copysign.f64", "ddd", lambda a, b: math.copysign(b, a)),
    ("mul.f32 %0, %1, 0f40400000;", "ff", lambda a: 3 * a),
    ("add.f64 %0, %1, -1.5;", "dd", lambda a: a - 1.5),
    ("mul.ftz.f32 %0, %1, 0f00400000;", "ff", lambda a: 0.0),
    # In these the edge case is a constant, and the operand goes unused.
    ("{ .reg .b16 h; mov.b16 h, 16; cvt.ftz.f32.f16 %0, h; }", "ff", lambda a: 2**-20),
    ("cvt.rn.ftz.f16.f32 %0, 0f35800000;", "wf", lambda a: 16),
    ("cvt.rp.ftz.f16.f32 %0, 0f00400000;", "wf", lambda a: 0),
    ("cvt.rn.ftz.f32.f64 %0, 1e-40;", "ff", lambda a: 0.0),
    ("{ .reg .b16 h; mov.b16 h, 16; add.ftz.f16 %0, h, h; }", "wf", lambda a: 0),
    ("rcp.approx.ftz.f64 %0, 1e308;", "df", lambda a: 0.0),
    ("rsqrt.approx.ftz.f64 %0, 0d0008000000000000;", "df", lambda a: math.inf),
    ("div.approx.f32 %0, 0f7f000000, 0fff000000;", "uf", lambda a: 1 << 31),
    ("div.approx.ftz.f32 %0, 0f7f000000, 0f7e800000;", "ff", lambda a: 2.0),
    ("div.full.f32 %0, 0f7f000000, 0f7f000000;", "ff", lambda a: 1.0),
    ("mul.f16", "hhh", operator.mul),
    ("fma.rn.relu.f16", "hhhh", lambda a, b, c: max(a * b + c, 0)),
    *((f"cvt.{mode}.s32.f32", "sf", f) for mode, f in _WHOLE.items()),
    ("cvt.rzi.u8.f32", "uf", lambda a: clamp(math.trunc(a), 0, 255)),
    ("cvt.rmi.f64.f64", "dd", math.floor),
    ("cvt.rp.f32.u64", "fU", exactly(Fraction, "rp")),
    ("cvt.rz.f32.f64", "fd", exactly(Fraction, "rz")),
    ("cvt.rm.f16.f32", "hf", exactly(Fraction, "rm", numpy.float16)),
    ("cvt.f32.f16", "fh", float),
    ("cvt.rz.bf16.f32", "wf", lambda a: packed([a], "f") >> 16),
    ("cvt.rn.f16x2.f32", "uff", lambda a, b: packed([b, a], "e")),
    ("cvt.rna.tf32.f32", "uf", tf32),
    (
        "{ .reg .b32 a, b; mov.b32 a, {%1, %2}; mov.b32 b, {%2, %2}; sub.f16x2 %0, a, b; }",
        "uhh",
        lambda a, b: packed([a - b, 0], "e"),
    ),
]

APPROXIMATE = [
    ("rcp.approx.ftz.f32", "ff", lambda a: 1 / a),
    ("div.full.f32", "fff", operator.truediv),
    ("div.approx.f32", "fff", operator.truediv),
    ("sqrt.approx.f32", "ff", lambda a: math.sqrt(a) if a > 0 else None),
    ("rsqrt.approx.f64", "dd", lambda a: a**-0.5 if a > 0 else None),
    ("lg2.approx.f32", "ff", lambda a: math.log2(a) if a > 0 else None),
    ("ex2.approx.f32", "ff", lambda a: 2**a),
    ("sin.approx.f32", "ff", math.sin),
    ("cos.approx.f32", "ff", math.cos),
    ("tanh.approx.f32", "ff", math.tanh),
]
