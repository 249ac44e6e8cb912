"""Runs Trowel, and reads what it says. Nothing here needs Blender."""

import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any, Union


class Failure(Exception):
    """Its text is for the user."""


@dataclass
class Answer:
    lines: list[dict[str, Any]]
    is_well: bool

    def of_type(self, name: str) -> list[dict[str, Any]]:
        return [line for line in self.lines if line["type"] == name]

    def texts(self, name: str) -> list[str]:
        return [line["text"] for line in self.of_type(name)]

    def require(self, is_met: object, otherwise: str) -> None:
        if not is_met:
            raise Failure("\n".join(self.texts("error") or self.texts("warning")) or otherwise)


@dataclass
class Model:
    game: PurePath
    path: str  # below the game, with forward slashes
    options: list[str]  # of `convert`


def find(chosen: str) -> str:
    """The user's choice, or the one that came with the add-on, or the one on PATH."""
    found = chosen or shutil.which("trowel", path=Path(__file__).parent) or shutil.which("trowel")
    if not found:
        raise Failure("Choose the trowel program in Edit > Preferences > Add-ons > Trowel")
    return found


def run(program: str, *arguments: Union[str, PurePath]) -> Answer:
    try:
        result = subprocess.run([program, *map(str, arguments), "--json"],
                                stdin=subprocess.DEVNULL, capture_output=True,
                                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0))
        # Not splitlines() of the text, which also splits at letters that a name may hold.
        lines = [json.loads(line.decode(errors="replace")) for line in result.stdout.splitlines()]
    except (OSError, ValueError) as error:
        raise Failure(f"{program} does not run as Trowel does: {error}") from error
    answer = Answer(lines, result.returncode == 0)
    if not answer.is_well and not answer.of_type("error"):
        text = result.stderr.decode(errors="replace").strip()
        lines.append({"type": "error", "text": text or f"Trowel ended with {result.returncode}"})
    return answer


def list_entries(program: str, game: PurePath, path: str, is_deep: bool) -> list[tuple[str, bool]]:
    """The path below the game of each model, or of what may hold one, and whether it is a model."""
    answer = run(program, "ls", game / path, *(["--recursive"] if is_deep else []))
    kinds = ("model",) if is_deep else ("model", "file", "folder")
    entries = [(entry["path"].partition("/")[2], entry["kind"] == "model")
               for entry in answer.of_type("entry")
               if entry["kind"] in kinds and not entry["part_of"]]
    entries = [entry for entry in entries if entry[0] != path or entry[1]]
    answer.require(entries or answer.is_well, "")
    return entries


def convert(program: str, model: Model, folder: Path) -> tuple[Path, list[str]]:
    """Gives the GLB, and what the user should know of it."""
    answer = run(program, "convert", model.game / model.path, *model.options, "-o", folder)
    files = [each["file"] for each in answer.of_type("output") if each["kind"] == "model"]
    answer.require(files, f"{model.game / model.path} is no model")
    if len(files) > 1:
        raise Failure(f"{model.game / model.path} holds {len(files)} models; choose one")
    return Path(files[0]), answer.texts("warning") + answer.texts("error")


def pack(program: str, game: PurePath, work: Path, mod: Path, options: list[str]) -> Answer:
    answer = run(program, "pack", game, work, *options, "-o", mod)
    answer.require(answer.is_well, "")
    return answer
