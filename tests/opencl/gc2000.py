"""Estimates the instructions that Vivante's GC2000 would need for an OpenCL kernel.

Clang optimises the source and unrolls its loops, and each LLVM instruction is then priced by what
the Etnaviv project has published about the GC2000's instruction set:

    float arithmetic, floor, min, max, comparing and choosing   1 for up to four lanes
    integer arithmetic and logic, conversions, square roots     1 for each lane
    a load or a store, with its base and offset                 1 for up to four values
    reordering the lanes of one register; a float's sign        0
    gathering lanes from several registers                      1 for each register
    a second constant or kernel argument in one instruction     1 more

Both sides of a branch count. Vivante's own compiler has not been run, and memory is not modelled.
"""

import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass

CLANG = ["clang", "-cl-std=CL1.1", "-Xclang", "-finclude-default-header", "-target", "spir", "-O2",
         "-fno-slp-vectorize", "-fno-vectorize", "-mllvm", "-unroll-threshold=100000", "-w", "-S",
         "-emit-llvm"]
NAME = r"%\d+"
LITERAL = r"(?<![\w.%#!-])-?\d[\w.+-]*|zeroinitializer"
FREE = {"phi", "ret", "freeze", "trunc", "unreachable"}
RENAMES = {"bitcast", "fneg", "fabs", "addrspacecast"}
FOUR_WIDE = {"fadd", "fsub", "fmul", "fmuladd", "floor", "min", "max", "step", "fcmp", "select"}
MEMORY = {"load", "store", "vload2", "vload4", "vstore4"}
# The GC2000 cannot divide integers. These two are guesses at the code that does it.
DIVISIONS, BY_A_CONSTANT, BY_A_VARIABLE = {"sdiv", "udiv", "srem", "urem"}, 4, 16


@dataclass
class Instruction:
    result: str
    operation: str  # an opcode, or the plain name of a built-in
    text: str
    operands: list
    lanes: int
    is_float: bool


@dataclass
class Estimate:
    instructions: int
    four_wide: int  # how many of them work on four floats
    loops: bool  # then `instructions` is the kernel's size, but not its work


def parse(line):
    result, operation, text = re.match(rf"  (?:({NAME}) = )?(?:tail )?(\w+) ?(.*)", line).groups()
    text = re.sub(r",? (align \d+|!\w.*|#\d+)|addrspace\(\d\)", "", text)
    if operation == "call":
        head, name, text = re.match(r"(.*?)@([\w.]+)(.*)", text).groups()
        mangled = re.match(r"_Z(\d+)(.*)", name)
        operation = mangled[2][:int(mangled[1])] if mangled else name.split(".")[1]
        text = head + text
    lanes = max(map(int, re.findall(r"<(\d+) x ", text)), default=1)
    is_float = "float" in text
    text = re.sub(r"<\d+ x \w+>|\bi\d+\b", "", text)
    return Instruction(result, operation, text, re.findall(NAME, text), lanes, is_float)


class Pricer:
    """Follows each lane back to the register that holds it, to see which shuffles cost moves."""

    def __init__(self, arguments, code, scaled):
        self.arguments = arguments
        self.scaled = scaled  # the addresses of elements that are larger than a byte
        self.made = {each.result: each for each in code}
        self.users = defaultdict(list)
        for each in code:
            for operand in each.operands:
                self.users[operand].append(each)
        self.origins = {}  # of the lanes of values that no instruction has had to make yet
        self.homes = {}  # the register into which a scalar was written

    def lanes_of(self, value):
        if value in self.origins:
            return self.origins[value]
        if value in self.made:
            return [value] * self.made[value].lanes
        return [None if value in ("undef", "poison") else value] * 4

    def rename(self, each):
        """True for an instruction that only gives lanes another name."""
        values = re.findall(rf"{NAME}|<[^>]*>|undef|poison|{LITERAL}", each.text)
        first = self.lanes_of(values[0]) if values else []
        if each.operation == "insertelement":
            lanes = list(first)
            lanes[int(values[2])] = self.lanes_of(values[1])[0]
        elif each.operation == "extractelement":
            lanes = [first[int(values[1])]]
        elif each.operation == "shufflevector":
            both = first + self.lanes_of(values[1])
            mask = re.findall(r"\d+", values[2]) or ["0"]
            lanes = [both[int(place)] for place in mask]
            lanes += [None] * (4 - len(lanes))
        elif each.operation in RENAMES:  # a bitcast may cut its lanes into more
            lanes = [lane for lane in first for _ in range(max(each.lanes // len(first), 1))]
        elif each.operation in ("zext", "sext") and self.is_loaded(first):
            lanes = first
        else:
            return False
        self.origins[each.result] = lanes
        return True

    def is_loaded(self, lanes):
        return all(lane in self.made and self.made[lane].operation in MEMORY for lane in lanes)

    def gather(self, value):
        """A scalar that has no place yet is written straight into its lane."""
        lanes = [lane for lane in self.origins.get(value, []) if lane]
        sources = {self.homes.get(lane, lane) for lane in lanes}
        if len(sources) < 2:
            return 0
        homeless = {lane for lane in sources if lane in self.made and self.made[lane].lanes == 1
                    and lanes.count(lane) == 1}
        self.homes.update(dict.fromkeys(homeless, "register" + value))
        self.origins[value] = ["register" + value] * len(self.origins[value])
        return len(sources - homeless)

    def extra_uniforms(self, each):
        if each.operation in MEMORY:
            return 0
        uniforms = set(re.findall(LITERAL, each.text))
        uniforms |= self.arguments & {self.lanes_of(operand)[0] for operand in each.operands}
        return max(len(uniforms) - 1, 0)

    def is_offset_of_access(self, value):
        return all(self.is_offset_of_access(user.result) if user.operation == "bitcast" else
                   user.operation in MEMORY and not re.search(r"noundef [1-9]", user.text)
                   for user in self.users[value])

    def is_four_wide(self, each):
        return each.is_float and each.operation in FOUR_WIDE

    def own_price(self, each):
        if each.operation in MEMORY or self.is_four_wide(each):
            return (each.lanes + 3) // 4
        if each.operation == "getelementptr":
            scaled = len(each.operands) > 1 and each.result in self.scaled
            return scaled + (not self.is_offset_of_access(each.result))
        if each.operation == "icmp" and all(u.operation == "br" for u in self.users[each.result]):
            return 0
        if each.operation == "br":
            return int(len(each.operands) > 1)
        if each.operation in DIVISIONS:
            return each.lanes * (BY_A_VARIABLE if len(each.operands) > 1 else BY_A_CONSTANT)
        return each.lanes + (each.operation == "fdiv")

    def price(self, each):
        if each.operation in FREE or each.operation == "lifetime" or self.rename(each):
            return 0
        moves = sum(map(self.gather, each.operands))
        return moves + self.own_price(each) + self.extra_uniforms(each)


def kernel_in(module):
    """Its signature and its body."""
    return re.search(r"^define [^\n]*spir_kernel ([^\n]*)\n(.*?)^}", module, re.M | re.S).groups()


def estimate_module(module):
    signature, body = kernel_in(module)
    code, labels, loops = [], set(), False
    for line in body.splitlines():
        labels |= {"%" + label for label in re.findall(r"^(\d+):", line)}
        loops |= not labels.isdisjoint(re.findall(rf"label ({NAME})", line))
        if line.startswith("  "):
            code.append(parse(line))
    scaled = re.findall(rf"({NAME}) = getelementptr (?:inbounds )?(?!i8|inb)", body)
    pricer = Pricer(set(re.findall(NAME, signature)), code, set(scaled))
    return Estimate(sum(map(pricer.price, code)),
                    sum(pricer.is_four_wide(each) and each.lanes == 4 for each in code), loops)


def estimate(paths):
    """An Estimate for each of these files, which lie in one folder."""
    subprocess.run([*CLANG, *paths], cwd=paths[0].parent, check=True)
    return [estimate_module(path.with_suffix(".ll").read_text()) for path in paths]
