"""Proves that a kernel's floats are never rounded, whatever its pixels are.

It follows the kernel's LLVM code with a range in place of each number, and a power of two that
divides all of that range's numbers. A result is exact if it is at most 2^24 such steps from zero,
and then every rounding mode gives the same, with or without a fused multiply-add. Both sides of a
branch count. An operation on floats that is not known here fails the proof.
"""

import math
import re
import struct
from dataclasses import dataclass, replace

import gc2000

OPERAND = (r"%\d+|<(?!\d)[^>]*>|\b(?:undef|poison|zeroinitializer|true|false)\b|"
           r"(?<![\w.%#!-])-?\d[\w.+-]*")


class Inexact(Exception):
    pass


@dataclass(frozen=True, eq=False)
class Range:
    low: float
    high: float
    step: float = 1
    floor_of: "Range" = None  # x - floor(x) is a fraction, however wide x is
    bits_of: "Range" = None  # for an int that holds a float's bits

    @property
    def is_constant(self):
        return self.low == self.high


ANY_INT = Range(-2 ** 31, 2 ** 31 - 1)


def constant(number):
    top, bottom = number.as_integer_ratio()
    return Range(number, number, (top & -top) / bottom if top else 2.0 ** 99)


def between(numbers, step=1):
    low, *_, high = sorted(numbers)
    return constant(low) if low == high else Range(low, high, step)


def either(*ranges):
    ranges = [each for each in ranges if each]
    if not ranges:
        return None
    return between([end for each in ranges for end in (each.low, each.high)],
                   min(each.step for each in ranges))


def corners(function, a, b, step=1):
    return between((function(x, y) for x in (a.low, a.high) for y in (b.low, b.high)), step)


def add(a, b):
    return corners(lambda x, y: x + y, a, b, min(a.step, b.step))


def negate(a):
    return Range(-a.high, -a.low, a.step)


def subtract(a, b):
    return Range(0, max(1 - a.step, 0), a.step) if b.floor_of is a else add(a, negate(b))


def multiply(a, b):
    return corners(lambda x, y: x * y, a, b, a.step * b.step)


def floor(a):
    return replace(between(map(math.floor, (a.low, a.high)), max(a.step, 1)), floor_of=a)


def exact(a):
    if max(-a.low, a.high) > 2 ** 24 * a.step or a.step < 2.0 ** -126:
        raise Inexact(f"{a.low} to {a.high} in steps of {a.step}")
    return a


def bitwise(function):
    def apply(a, b):
        if a.is_constant and b.is_constant:
            return constant(function(int(a.low), int(b.low)))
        # develop_floats.h moves a number to the top of these sixteen octaves.
        if a.bits_of and function is int.__or__ and b.low == b.high == 15 << 23 and \
                2 <= a.bits_of.low and a.bits_of.high < 2 ** 17:
            step = a.bits_of.step
            return replace(ANY_INT, bits_of=Range(2 ** 16, 2 ** 17 - step, step))
        if function is int.__and__ and max(a.low, b.low) >= 0:
            return Range(0, min(each.high for each in (a, b) if each.low >= 0))
        if min(a.low, b.low) >= 0:
            return Range(0, 2 ** int(max(a.high, b.high)).bit_length() - 1)
        return ANY_INT
    return apply


def shift(a, b, direction):
    if not b.is_constant:
        return ANY_INT
    scaled = multiply(a, constant(2.0 ** (direction * b.low)))
    return replace(floor(scaled), floor_of=None)


def to_float_bits(a):
    if a.is_constant:
        return constant(struct.unpack("f", struct.pack("i", int(a.low)))[0])
    if not a.bits_of:
        raise Inexact("unknown bits are taken for a float")
    return a.bits_of


ON_BOTH = {
    "min": lambda a, b: corners(min, a, b, min(a.step, b.step)),
    "max": lambda a, b: corners(max, a, b, min(a.step, b.step)),
    "phi": either,
    "freeze": lambda a: a,
}
ON_FLOATS = {
    **ON_BOTH, "fadd": add, "fsub": subtract, "fmul": multiply, "fneg": negate, "floor": floor,
    "fmuladd": lambda a, b, c: add(exact(multiply(a, b)), c),
    "fabs": lambda a: Range(0, max(-a.low, a.high), a.step),
    "step": lambda *_: Range(0, 1),
    "sitofp": lambda a: a, "convert_float4": lambda a: a,
    "uitofp": lambda a: a if a.low >= 0 else Range(0, 2 ** 32),
}
ON_INTS = {
    **ON_BOTH, "add": add, "sub": subtract, "mul": multiply, "trunc": lambda a: a,
    "and": bitwise(int.__and__), "or": bitwise(int.__or__), "xor": bitwise(int.__xor__),
    "shl": lambda a, b: shift(a, b, 1), "ashr": lambda a, b: shift(a, b, -1),
    "lshr": lambda a, b: shift(a, b, -1) if a.low >= 0 else ANY_INT,
}


class Prover:
    def __init__(self, arguments, most_word):
        self.known = {f"%{number}": [constant(value)] for number, value in arguments.items()}
        self.most_word = most_word
        self.proved = 0

    def lanes(self, text):
        """None stands for a lane that is undefined."""
        if text.startswith("<"):
            return [self.lanes(each.split()[-1])[0] for each in text[1:-1].split(",")]
        if text.startswith("%"):
            return self.known.get(text, [ANY_INT])
        if text in ("undef", "poison"):
            return [None]
        if text.startswith("0x"):
            return [constant(struct.unpack(">d", int(text, 16).to_bytes(8, "big"))[0])]
        return [constant(float({"zeroinitializer": 0, "false": 0, "true": 1}.get(text, text)))]

    def one_lane(self, operation, source, target, operands):
        """`source` and `target` are the types of the first operand and of the result."""
        a = operands[0]
        if operation in ("fptosi", "fptoui"):  # these cut off, in every mode
            return between(map(math.trunc, (a.low, a.high)))
        if operation in ("icmp", "fcmp"):
            return Range(0, 1)
        if operation == "bitcast":
            return to_float_bits(a) if target == "float" else replace(
                ANY_INT, bits_of=a if source == "float" else None)
        if target == "float":
            if operation not in ON_FLOATS:
                raise Inexact("it may round")
            self.proved += 1
            return exact(ON_FLOATS[operation](*operands))
        if operation in ("zext", "sext"):
            most = 2 ** (int(source[1:]) - (operation == "sext")) - 1
            return a if 0 <= a.low and a.high <= most else Range(
                -most - 1 if operation == "sext" else 0, most)
        result = ON_INTS.get(operation, lambda *_: ANY_INT)(*operands)
        fits = ANY_INT.low <= result.low and result.high <= ANY_INT.high
        small = target == "i32" or 0 <= result.low and result.high < 2 ** int(target[1:])
        return result if fits and small else ANY_INT

    def follow(self, line):
        each = gc2000.parse(line)
        if not each.result:
            return
        text = re.sub(r",? (align \d+|!\w.*|#\d+)|addrspace\(\d\)|@[\w.]+|, %\d+ \]", "",
                      line.split(" = ", 1)[1])
        types = re.findall(r"\b(?:float|i\d+)\b", text)
        values = list(map(self.lanes, re.findall(OPERAND, re.sub(r"<\d+ x \w+>", "", text))))
        width = each.lanes
        wide = [lanes * width if len(lanes) == 1 else lanes for lanes in values]
        if each.operation in gc2000.MEMORY:
            if types[0] == "float":
                raise Inexact("a float is loaded")
            made = [{"i8": Range(0, 255), "i16": Range(0, self.most_word)}.get(types[0], ANY_INT)]
        elif each.operation == "insertelement":
            made = list(wide[0])
            made[int(values[2][0].low)] = values[1][0]
        elif each.operation == "extractelement":
            made = [wide[0][int(values[1][0].low)]]
        elif each.operation == "shufflevector":
            given = int(re.search(r"<(\d+) x", text)[1])
            both = (values[0] * given)[:given] + (values[1] * given)[:given]
            made = [place and both[int(place.low)] for place in wide[2]]
        elif each.operation == "select":
            made = list(map(either, *(wide[:2] if "call" in text else wide[1:])))
        elif "*" in text:
            made = [ANY_INT]
        else:
            source, target = types[0], types[-1] if " to " in text else types[0]
            made = [self.one_lane(each.operation, source, target, lane) if all(lane) else None
                    for lane in zip(*wide)]
        self.known[each.result] = made


def prove(module, arguments, most_word=65535):
    """Gives the number of results that it proved exact, or raises Inexact. `arguments` has the
    values of some, by their places. A 16-bit element that is loaded is at most `most_word`."""
    prover = Prover(arguments, most_word)
    for line in gc2000.kernel_in(module)[1].splitlines():
        try:
            if line.startswith("  "):
                prover.follow(line)
        except Inexact as error:
            raise Inexact(f"{line.strip()}: {error}") from None
    return prover.proved
