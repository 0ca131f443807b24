"""Compares a report on standard input with what the system's loader finds in its library.

Usage: compare_exports.py NAME-VERSION SITE
"""

import ctypes
import json
import sys


def main(release: str, site: str) -> None:
    name, version = release.split("-")
    api = json.load(sys.stdin)["apis"][name]
    assert api["path"].removeprefix("~").endswith(".so." + version.split(".")[0]), api["path"]
    below_site = api["path"].split(release, 1)[1]
    library, (target,) = ctypes.CDLL(site + below_site), api["targets"]
    assert target.get("version") is None or target["version"].startswith(version), target["version"]

    callable_count = 0
    for function, verdict in target["functions"].items():
        is_callable = verdict["route"] != "absent"
        callable_count += is_callable
        # So no function is lost with its extension, and none is offered in vain.
        assert hasattr(library, verdict.get("symbol") or function) == is_callable, (function, verdict)
    lacking = [name for name, verdict in target["extensions"].items() if not verdict["supported"]]
    print(f"{release}: {callable_count} of {len(target['functions'])} functions; lacks {lacking}")


main(*sys.argv[1:])
