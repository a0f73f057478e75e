"""The binding's structs, enums and prototypes, compiled against pixlane.h."""

import ctypes
import re
import subprocess

import harness
from package import PackageTest, pixlane

C = pixlane._c
HEADER = harness.SOURCE_DIR / "src/include/pixlane.h"
ENUMS = [
    ("PXL_", C.STATUSES), ("PXL_FAMILY_", C.FAMILIES), ("PXL_MATRIX_", C.MATRICES),
    ("PXL_RANGE_", C.RANGES), ("PXL_SITING_", C.SITINGS), ("PXL_CHROMA_", C.CHROMAS),
    ("PXL_FIELD_", C.FIELDS), ("PXL_STANDARD_", C.STANDARDS), ("PXL_CHOSEN_BY_", C.CHOSEN_BY),
    ("PXL_OPTIMIZE_", C.AIMS), ("PXL_FLAT_", C.FLAT_CAUSES),
]
# A type's kind: p for a pointer, f for a real, b for bool, s and u for integers, x for the rest.
PRELUDE = """
#include <type_traits>
#include "pixlane.h"
template <class T, class E = std::remove_all_extents_t<T>> constexpr char kind =
    std::is_pointer_v<E> ? 'p' : std::is_floating_point_v<E> ? 'f' : std::is_same_v<E, bool> ? 'b'
    : std::is_signed_v<E> ? 's' : std::is_unsigned_v<E> || std::is_enum_v<E> ? 'u' : 'x';
template <class T> constexpr size_t size = sizeof(T);
template <> constexpr size_t size<void> = 0;
template <class T> constexpr size_t target = size<std::remove_pointer_t<T>>;
template <class F, int N> struct part;
template <class R, class... A> struct part<R(A...), 0> { using type = R; };
template <class R, class A, class... B, int N> struct part<R(A, B...), N> : part<A(B...), N - 1> {};
template <class R, class A, class... B> struct part<R(A, B...), 0> { using type = R; };
template <class R, class... A> constexpr size_t arity(R (*)(A...)) { return sizeof...(A); }
"""


def kind_of(kind):
    if kind is None or issubclass(kind, ctypes.Structure):
        return "x"
    if issubclass(kind, ctypes.Array):
        return kind_of(kind._type_)
    code = getattr(kind, "_type_", None)
    if not isinstance(code, str) or code in "Pz":
        return "p"
    return "f" if code == "d" else "b" if code == "?" else "s" if code.islower() else "u"


def type_claims(c_type, kind):
    yield f"size<{c_type}> == {ctypes.sizeof(kind) if kind else 0}"
    yield f"kind<{c_type}> == '{kind_of(kind)}'"
    if isinstance(getattr(kind, "_type_", None), type) and kind_of(kind) == "p" \
            and not issubclass(kind, ctypes.Array):
        yield f"target<{c_type}> == {ctypes.sizeof(kind._type_)}"


def claims():
    """A struct's reserved space may shrink, as the header gives it meaning."""
    for name, struct in vars(C).items():
        if name.startswith("pxl_"):
            yield f"sizeof({name}) == {ctypes.sizeof(struct)}"
            for field, kind in struct._fields_:
                if field != "reserved":
                    yield f"offsetof({name}, {field}) == {getattr(struct, field).offset}"
                if field not in ("reserved", "reduced_from"):
                    yield from type_claims(f"decltype({name}::{field})", kind)
    for prefix, words in ENUMS:
        for value, word in enumerate(words):
            if word:
                yield f"{prefix}{word.upper().replace('-', '_')} == {value}"
    for name, kinds in C.FUNCTIONS.items():
        yield f"arity({name}) == {len(kinds) - 1}"
        for index, kind in enumerate(kinds):
            yield from type_claims(f"part<decltype({name}), {index}>::type", kind)


class Header(PackageTest):
    def errors(self, lines):
        source = PRELUDE + "".join(f'static_assert({line}, "{line}");\n' for line in lines)
        return subprocess.run([self.need("c++"), "-std=c++17", "-fsyntax-only", "-I", HEADER.parent,
                               "-xc++", "-"], input=source, capture_output=True, text=True).stderr

    def test_the_binding_matches(self):
        lines = list(claims())
        self.assertGreater(len(lines), 800)
        self.assertEqual(self.errors(lines), "")

    def test_a_wrong_type_would_show(self):
        self.assertIn("failed", self.errors(type_claims("decltype(pxl_frame::sequence)",
                                                        ctypes.c_int64)))

    def test_no_value_of_an_enum_is_missing(self):
        header = re.sub(r"/\*.*?\*/", "", HEADER.read_text(), flags=re.DOTALL)
        bodies = [re.findall(r"PXL_\w+", body) for body in re.findall(r"enum \w+ {(.*?)}", header,
                                                                      re.DOTALL)]
        for prefix, words in ENUMS:
            last = prefix + words[-1].upper().replace("-", "_")
            self.assertIn(last, [names[-1] for names in bodies])

    def test_the_version(self):
        self.assertEqual(pixlane.__version__, self.pixlane_json("--version --json")["version"])
