"""run_module.py MODULE: runs its tests, but for those that have no meaning under Wine."""

import io
import sys
import unittest

SKIPPED = {
    "it limits the process as only Unix can, and the limit would hit Wine itself": [
        "test_a_write_that_fails_leaves_no_part_and_stops_no_other",
        "test_a_full_disk_leaves_nothing",
    ],
    "Wine hides the links and devices of Unix": [
        "test_a_link_that_leads_nowhere",
        "test_nothing_outside_the_input_is_served_and_nothing_is_written",
        "test_a_listing_to_a_full_disk",
    ],
    "it runs as another user, whom Wine refuses": [
        "test_an_unwritable_folder",
        "test_a_folder_that_is_closed",
    ],
    "it would count what Wine reads to start": ["test_listing_reads_no_bodies"],
    "Wine redraws the terminal in its own way": ["test_a_terminal_is_left_with_no_bar"],
    "Windows forbids that name": ["test_any_name_survives_the_json"],
    "Windows has no xdg-open": [
        "test_the_address_of_the_start_page_is_in_no_argument_that_others_could_read",
        "test_it_opens_a_browser_and_ends_on_sigterm",
    ],
}


def cases(suite):
    for test in suite:
        yield from cases(test) if isinstance(test, unittest.TestSuite) else [test]


def main(module):
    reasons = {name: reason for reason, names in SKIPPED.items() for name in names}
    tests = list(cases(unittest.defaultTestLoader.loadTestsFromName(module)))
    for test in tests:
        if reason := reasons.get(test.id().rpartition(".")[2]):
            test.setUp = lambda test=test, reason=reason: test.skipTest(reason)
    report = io.StringIO()
    result = unittest.TextTestRunner(report).run(unittest.TestSuite(tests))
    lines = [f"{module}: {result.testsRun - len(result.skipped)} ran"]
    lines += [f"  skipped {test.id()}: {reason}" for test, reason in result.skipped]
    print(*lines, *[report.getvalue()] * (not result.wasSuccessful()), sep="\n", flush=True)
    return 0 if result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
