"""What each instruction of an armv7 program costs on a Cortex-A9, for a9_model.c.

NEON's figures are those of the instruction classes in GCC's scheduler for this core.
"""

import dataclasses
import re
import struct
import subprocess

CORE, NEON, NEON_TO_CORE = range(3)
CONDITION = "(?:eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?"


@dataclasses.dataclass
class Timing:
    """The last four are masks of d0 to d31: three kinds of operand, and the result."""

    unit: int
    issue: int
    latency: int = 0
    early: int = 0
    late: int = 0
    accumulated: int = 0
    writes: int = 0


# Mnemonic; issue cycles on d and on q registers; cycles from the last of those to the result; and
# the role of each operand: e is read early, l late, a accumulated, - not at all. The first that
# matches counts.
ARITHMETIC = [
    (r"vzip|vuzp", 1, 3, 1, "ee"),
    (r"vtrn|vswp", 1, 2, 1, "ee"),
    (r"vext", 1, 2, 1, "-ee"),
    (r"vdup|vmovn|vrev\d+", 1, 1, 1, "-e"),
    (r"vr?sra|vpadal|vabal", 1, 1, 5, "aee"),
    (r"vaba", 1, 2, 5, "aee"),
    (r"vsri|vsli", 1, 2, 2, "ee"),
    (r"vbsl|vbit|vbif", 1, 2, 2, "lll"),
    (r"vcl[sz]|vcnt", 1, 2, 2, "-l"),
    (r"vq?r?sh[lr].*|vmovl|vqmovu?n", 1, 1, 2, "-ee"),
    (r"vaddl|vsubl|vpaddl?|vneg", 1, 1, 2, "-ee"),
    (r"vaddw|vsubw?", 1, 1, 2, "-le"),
    (r"vadd|vand|vorr|veor|vbic|vorn|vmvn|vmov", 1, 1, 2, "-ll"),
    (r"vhsub|vqsub", 1, 1, 3, "-le"),
    (r".*", 1, 1, 3, "-ll"),
]


def registers(operand: str) -> int:
    mask = 0
    for kind, first, last in re.findall(r"\b([sdq])(\d+)(?:-[sdq](\d+))?", operand):
        halves = {"s": 1, "d": 2, "q": 4}[kind]
        for half in range(int(first) * halves, (int(last or first) + 1) * halves):
            mask |= 1 << half // 2
    return mask & 0xFFFFFFFF


def by_roles(issue: int, latency: int, roles: str, masks: list[int]) -> Timing:
    needs = dict.fromkeys("ela-", 0)
    for role, mask in zip(roles, masks):
        needs[role] |= mask
    return Timing(NEON, issue, latency, needs["e"], needs["l"], needs["a"], masks[0])


def structure_transfer(name: str, operands: list[str]) -> Timing:
    """vld1 to vld4 and vst1 to vst4. A stated alignment saves a cycle."""
    ways, mask = int(name[3]), registers(operands[0])
    one_lane, all_lanes = bool(re.search(r"\[\d", operands[0])), "[]" in operands[0]
    aligned = ":" in operands[1] and not one_lane
    long_list = bin(mask).count("1") > 2
    if name.startswith("vst"):
        issue = 2 + (ways > 2) if one_lane else 2 + long_list * (1 + (ways > 1))
        return Timing(NEON, issue - aligned, early=mask)
    if one_lane:
        issue = 5 if ways > 2 else 3
    else:
        issue = 2 + (ways > 2) if all_lanes else 2 + long_list + (ways > 2)
    issue -= aligned
    permutes = ways > 1 or one_lane or all_lanes
    return Timing(NEON, issue, issue + permutes, early=mask * one_lane, writes=mask)


def multiplication(name: str, kind: str, operands: list[str], masks: list[int]) -> Timing:
    accumulates, wide = "ml" in name, operands[0].startswith("q")
    if kind.startswith("f"):
        issue, delay = 1 + wide, 8 if accumulates else 4
    else:
        widens = name.endswith("ll") or bool(re.search("ml[as]l", name))
        issue, delay = (1 + (wide and not widens)) * (1 + kind.endswith("32")), 5
    roles = ("a" if accumulates else "-") + ("le" if "[" in operands[-1] else "ll")
    return by_roles(issue, issue + delay, roles, masks)


def vector_timing(mnemonic: str, text: str) -> Timing:
    name, _, kind = mnemonic.partition(".")
    operands = re.findall(r"\{[^}]*\}|\[[^]]*\]!?|[^, ]+", text)
    masks = [registers(operand) for operand in operands] + [0, 0]
    if re.fullmatch(r"v(ld|st)[1-4]", name):
        return structure_transfer(name, operands)
    if re.match(r"vldr|vldm|vpop|vstr|vstm|vpush", name):
        mask = registers(text)
        issue = 1 + bin(mask).count("1") // 2
        loads = name.startswith(("vld", "vpop"))
        return Timing(NEON, issue, issue, early=mask * (not loads), writes=mask * loads)
    if re.fullmatch("vmov" + CONDITION, name) and not masks[0]:
        return Timing(NEON_TO_CORE, 1, early=registers(text))
    if re.match(r"vmrs|vmsr|vcmp", name):
        return Timing(NEON, 1, late=registers(text))
    if re.match(r"vdiv|vsqrt", name):
        issue = 20 if kind == "f64" else 10
        return by_roles(issue, issue + 5, "-ee", masks)
    if re.match(r"vtb[lx]", name):
        issue = 2 + (bin(masks[1]).count("1") > 2)
        return by_roles(issue, issue + 1, "eee" if name == "vtbx" else "-ee", masks)
    if re.match(r"vq?r?d?n?(mul|ml[as])", name):
        return multiplication(name, kind, operands, masks)
    wide = operands[0].startswith("q")
    if not name.startswith("vmov") and (kind.startswith("f") or name.startswith("vcvt")):
        return by_roles(1 + wide, 5 + wide, "-ll", masks)

    row = next(row for row in ARITHMETIC if re.fullmatch(row[0], name))
    issue, delay = row[1 + wide], row[3]
    if re.match(r"vq?r?sh[lr]|vqmov", name):
        issue += wide and masks[2] != 0  # by a register
        delay += name[1] in "qr"
    timing = by_roles(issue, issue + delay, row[4], masks)
    if re.fullmatch(r"vzip|vuzp|vtrn|vswp", name):
        timing.writes |= masks[1]
    return timing


def core_issue(mnemonic: str, text: str) -> int:
    if re.match(r"push|pop|ldm|stm", mnemonic):
        return (text.count(",") + 2) // 2  # two registers a cycle
    return 2 if re.match(r"[su]?(mul|ml[as])", mnemonic) else 1


def write_timings(program: str, path: str) -> None:
    """Lists the instructions that take anything but one cycle of the core, by address."""
    listing = subprocess.run(["arm-linux-gnueabihf-objdump", "-d", "--no-show-raw-insn", program],
                             check=True, capture_output=True, text=True).stdout
    instructions = re.findall(r"^ *(\w+):\t([\w.]+)\t([^@;\n]+)", listing, re.M)
    with open(path, "wb") as file:
        for address, mnemonic, text in instructions:
            vector = mnemonic.startswith("v")
            timing = (vector_timing(mnemonic, text) if vector
                      else Timing(CORE, core_issue(mnemonic, text)))
            if vector or timing.issue > 1:
                file.write(struct.pack("8I", int(address, 16), *vars(timing).values()))
