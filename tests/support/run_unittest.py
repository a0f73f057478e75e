"""run_unittest.py FILE: runs its tests, or those whose names hold $TEST_MATCH, and tallies them."""

import importlib
import os
import sys
import unittest
from pathlib import Path


def wanted_tests(suite):
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from wanted_tests(test)
            continue
        method = getattr(test, test.id().rpartition(".")[2], None)
        left_out = hasattr(test, "left_out") or hasattr(method, "left_out")
        if not left_out and os.environ.get("TEST_MATCH", "") in test.id():
            yield test


def distinct(outcomes):
    """A test counts once, however many of its sub-tests share the outcome."""
    return {getattr(test, "test_case", test).id() for test, _ in outcomes}


def main():
    path = Path(sys.argv[1]).resolve()
    sys.path.insert(0, str(path.parent))
    found = unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(path.stem))
    if not found.countTestCases():
        sys.exit(f"{path} holds no test")
    result = unittest.TextTestRunner(sys.stdout).run(unittest.TestSuite(wanted_tests(found)))
    for test, reason in result.skipped:
        print(f"skipped: {test.id()}: {reason}")
    failed = distinct(result.failures + result.errors)
    skipped = distinct(result.skipped) - failed
    passed = max(result.testsRun - len(failed) - len(skipped), 0)
    print(f"{passed} passed, {len(failed)} failed, {len(skipped)} skipped")
    sys.exit(not result.wasSuccessful())


if __name__ == "__main__":
    main()
