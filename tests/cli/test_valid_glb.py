"""The Khronos validator's judgement of every model that the samples give."""

import subprocess

from support import ROOT, SAMPLES, TrowelTest


class ValidGlb(TrowelTest):
    def validate(self, path):
        return subprocess.run([ROOT / "tools/validate-glb", path], capture_output=True, text=True)

    def test_the_models_of_all_samples_are_valid(self):
        self.convert(SAMPLES / "demo.cue", SAMPLES / "extra")
        count = len(list(self.out.rglob("*.glb")))
        self.assertGreater(count, 0)
        result = self.validate(self.out)
        self.assertEqual((result.stdout, result.returncode), (f"{count} valid, 0 not\n", 0))

    def test_the_validator_rejects_a_damaged_model(self):
        self.convert(SAMPLES / "demo.cue")
        model = min(self.out.rglob("*.glb")).read_bytes()
        damaged = model.replace(b'"componentType":5126', b'"componentType":5125')
        result = self.validate(self.write("damaged.glb", damaged))
        self.assertIn("0 valid, 1 not", result.stdout)
        self.assertEqual(result.returncode, 1)
