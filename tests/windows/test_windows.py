"""Paths, the command line and the console as Windows has them."""

import os
import pty
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from support import SAMPLES, TROWEL, TrowelTest
from support.iso import make_iso
from support.packing import set_indices
from support.ps1 import SMALL

DEVICES = Path(os.environ["WINEPREFIX"]) / "dosdevices"
EXE = "Z:" + os.environ["TROWEL_EXE"].replace("/", "\\")
NAME = "Ñandú 地図 🗺"


class WindowsTest(TrowelTest):
    def mount(self, device):
        link = DEVICES / device
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(self.folder / "drive")
        self.addCleanup(link.unlink)

    def in_cmd(self, line):
        self.write("run.bat", f'@"{EXE}" {line}\r\n')
        return subprocess.run(["wine", "cmd", "/c", "run.bat"], cwd=self.folder, timeout=120,
                              capture_output=True, encoding="utf-8")


class Paths(WindowsTest):
    def setUp(self):
        super().setUp()
        self.write("drive/game.iso", make_iso({"MENU/A.TIM": SMALL}))

    def test_drives_and_shares_in_every_spelling(self):
        self.mount("q:")
        self.mount("unc/localhost/games")
        for number, root in enumerate(("Q:\\", "q:/", "Q:", "\\\\?\\Q:\\", "\\\\localhost\\games\\",
                                       "//localhost/games/", "\\\\?\\UNC\\localhost\\games\\")):
            with self.subTest(root=root):
                self.trowel("convert", f"{root}GAME.iso\\menu", "-o", f"{root}out\\{number}\\")
                self.assertEqual(self.outputs(self.folder / f"drive/out/{number}"),
                                 ["game.iso/MENU/A.TIM.png"])

    def test_a_game_at_the_top_of_a_drive_and_a_whole_drive_are_packed(self):
        self.mount("q:")
        for game, name in (("Q:\\game.iso", "game.iso"), ("Q:\\", "Q_/game.iso")):
            work, mod = f"work{len(name)}", f"mod{len(name)}"
            self.trowel("convert", game, "-o", work)
            set_indices(self.folder / work / name / "MENU/A.TIM.png", {(0, 0): 3})
            self.trowel("pack", game, work, "-o", mod)
            self.assertEqual(self.outputs(self.folder / mod), [name])

    def test_a_drive_that_is_not_there(self):
        self.assertIn("W:", self.convert("W:\\game.iso", status=1).stderr)

    def test_any_name_at_any_depth(self):
        deep = "/".join([NAME + "x" * 60] * 6)
        self.write(f"{deep}/{NAME}.tim", SMALL)
        result = self.trowel("convert", f"{deep}/{NAME}.tim", "-o", f"out/{deep}")
        self.assertEqual(result.stdout, f"Wrote 1 picture to out/{deep}\n")
        self.assertEqual(self.outputs(), [f"{deep}/{NAME}.tim.png"])

    def test_wildcards_are_expanded_in_inputs_alone(self):
        for name in ("[1]/a.tim", "[1]/B.TIM", "[1]/c.bin", "2/d.tim", "e.tim"):
            self.write(f"in/{name}", SMALL)
        self.convert("in\\[1]\\*.tim", "i?\\?\\d.*", "--only", "*.tim")
        self.assertEqual(self.outputs(), ["B.TIM.png", "a.tim.png", "d.tim.png"])
        self.assertIn("there is no *.dat in in", self.convert("in\\*.dat", status=1).stderr)

    def test_the_current_folder_may_be_a_link(self):
        (self.folder / "link").symlink_to("drive")
        self.trowel("convert", "link\\.", "-o", self.out)
        self.assertRegex(" ".join(self.outputs()), r"^(link|drive)/game.iso/MENU/A.TIM.png$")

    def test_a_device_is_no_output(self):
        result = self.trowel("raw", "drive/game.iso", "--size", "8x8", "--pixels", "ps1-16",
                             "-o", "NUL", status=1)
        self.assertIn("is a device", result.stderr)

    def test_a_quoted_folder_may_end_in_a_backslash(self):
        self.write("my game/a.tim", SMALL)
        self.assertEqual(self.in_cmd('convert "my game\\" -o "out\\\\"').returncode, 0)
        self.assertEqual(self.outputs(), ["my game/a.tim.png"])

    def test_a_command_to_copy_is_quoted_for_cmd(self):
        self.write("it's.mot", next(SAMPLES.rglob("*.mot")).read_bytes())
        self.assertIn('--with "it\'s.mot"', self.in_cmd('convert "it\'s.mot" -o out').stderr)


class Sharing(WindowsTest):
    @contextmanager
    def holding(self, path):
        program = self.folder / "hold.exe"
        subprocess.run(["x86_64-w64-mingw32-gcc", Path(__file__).with_name("hold.c"), "-o",
                        program], check=True)
        with subprocess.Popen(["wine", program, path], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as holder:
            holder.stdout.readline()
            yield

    def test_a_file_that_another_program_holds(self):
        self.write("a.tim", SMALL)
        held = self.write("out/a.tim.png", "")
        with self.holding(held):
            result = self.convert("a.tim", "--force", status=1)
        self.assertIn("a.tim.png: another program has it open", result.stderr)
        self.assertEqual(self.outputs(), ["a.tim.png"])
        self.convert("a.tim", "--force")
        self.assertEqual(held.read_bytes()[1:4], b"PNG")


class Console(WindowsTest):
    def in_terminal(self, *arguments, then=None):
        child, terminal = pty.fork()
        if child == 0:
            os.chdir(self.folder)
            os.execv(TROWEL, [TROWEL, *arguments])
        if then:
            then(terminal)
        shown = b""
        with suppress(OSError):  # the end
            while part := os.read(terminal, 1 << 16):
                shown += part
        os.close(terminal)
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), shown.decode()

    def test_no_arguments_give_the_help(self):
        status, shown = self.in_terminal()
        self.assertEqual(status, 2)
        self.assertIn("Usage:", shown)

    def test_names_are_shown_as_they_are(self):
        self.write("in/Ñandú地図.tim", SMALL)
        self.assertIn("in/Ñandú地図.tim", self.in_terminal("ls", "in")[1])

    def test_ctrl_c_leaves_nothing_half_written(self):
        self.write("a.iso", make_iso({f"{n // 50}/{n}.TIM": SMALL for n in range(10000)}))

        def interrupt(terminal):
            shown = b""
            while b"%" not in shown:  # the bar
                shown += os.read(terminal, 1 << 16)
            os.write(terminal, b"\3")

        status, shown = self.in_terminal("convert", "a.iso", "-o", "out", then=interrupt)
        self.assertEqual(status, 1)
        self.assertIn("interrupted", shown)
        self.assertLess(len(self.outputs()), 10000)
        self.assertEqual(len({(self.out / name).read_bytes() for name in self.outputs()}), 1)
