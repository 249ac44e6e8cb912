"""Fails on an include or a symbol that points to a higher room, or that closes a circle.

    tools/check_rooms.py [BUILD]

With a build folder, the symbols that its object files need are checked too.
"""

import re
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Iterator, NamedTuple, Optional

# From the bottom up. Any other folder in src/format is a game, and no game uses another.
GAMES = "src/format/GAME"
SHARED_FORMATS = ["archive", "zip", "disc", "ps1", "ps2", "dds", "nds", "arrays", "raw"]
ROOMS = ["include", "src/base", "src/asset", "src/codec", "src/exchange", "src/fit", "src/tree",
         "src/scan", "src/format/SHARED", GAMES, "src/format", "src/job", "report", "viewer", "cli"]


class Use(NamedTuple):
    user: Path
    used: Path
    how: str


def room_of(path: Path) -> str:
    if path.parts[:2] == ("src", "format") and len(path.parts) > 3:
        return "src/format/SHARED" if path.parts[2] in SHARED_FORMATS else GAMES
    return "/".join(path.parts[:2 if path.parts[0] == "src" else 1])


def module_of(path: Path) -> Path:
    """x.c, x.h and x_private.h count as one."""
    return path.with_name(path.stem.removesuffix("_private"))


def sources() -> list[Path]:
    return sorted(path for top in ("src", "report", "viewer", "cli")
                  for path in Path(top).rglob("*.[ch]"))


def resolve(user: Path, name: str) -> Optional[Path]:
    folders = (user.parent, Path("src"), Path("include"), Path(user.parts[0]), Path())
    return next((folder / name for folder in folders if (folder / name).is_file()), None)


def includes() -> Iterator[Use]:
    for user in sources():
        for name in re.findall(r'^#include "(.*?)"', user.read_text(), re.MULTILINE):
            used = resolve(user, name)
            if used:
                yield Use(user, used, f'includes "{name}"')


def symbols(build: Path) -> Iterator[Use]:
    objects = {str(path): source for source in sources()
               if (path := build / f"CMakeFiles/trowel_static.dir/{source}.o").exists()}
    table = subprocess.check_output(["nm", "--extern-only", "--portability", "--print-file-name",
                                     *objects], text=True)
    rows = [(objects[path], name, kind)
            for path, name, kind in re.findall(r"^(.*): (\S+) (\w)", table, re.MULTILINE)]
    homes = {name: source for source, name, kind in rows if kind != "U"}
    return (Use(source, homes[name], f"uses {name}")
            for source, name, kind in rows if kind == "U" and name in homes)


def wrong_directions(uses: list[Use]) -> Iterator[str]:
    for user, used, how in uses:
        if ROOMS.index(room_of(used)) > ROOMS.index(room_of(user)):
            yield f"{user} {how}, which lies in a higher room"
        elif room_of(used) == room_of(user) == GAMES and used.parts[2] != user.parts[2]:
            yield f"{user} {how}, which belongs to another game"


def circles(edges: set[tuple[Path, Path]]) -> Iterator[str]:
    """Each circle is cut once it is found, so that one run names them all."""
    edges = {(user, used) for user, used in edges if user != used}
    while True:
        graph: TopologicalSorter[Path] = TopologicalSorter()
        for user, used in sorted(edges):
            graph.add(used, user)
        try:
            graph.prepare()
            return
        except CycleError as error:
            circle: list[Path] = error.args[1]
            yield "a circle: " + " -> ".join(map(str, circle))
            edges.remove((circle[0], circle[1]))


def main() -> int:
    included = list(includes())
    linked = list(symbols(Path(sys.argv[1]))) if len(sys.argv) > 1 else []
    faults = [
        *wrong_directions(included + linked),
        *circles({(module_of(user), module_of(used)) for user, used, _ in included}),
        *circles({(user, used) for user, used, _ in linked}),
        *circles({(user.parent, used.parent) for user, used, _ in included + linked
                  if user.parent.parent == used.parent.parent}),
    ]
    print(*faults, sep="\n", end="\n" if faults else "")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
