import importlib.util
import subprocess
import sys

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import phasewatch as pw
from phasewatch.reporting.palette import get_label_color, parse_hex_color
from tests.support import require_dependency

# A subprocess keeps OVITO's Qt libraries out of the test process.
SCRIPT = """
import numpy as np
from ovito.io import import_file
from ovito.modifiers import CommonNeighborAnalysisModifier
from phasewatch.ovito import PhasewatchModifier

pipeline = import_file("crystal.xyz")
pipeline.modifiers.append(CommonNeighborAnalysisModifier())
pipeline.modifiers.append(PhasewatchModifier(model="spheres", select="Cu"))
data = pipeline.compute()
structures = data.particles.structure_types
types = [structures.type_by_id(type_id) for type_id in structures]
np.savez(
    "result.npz",
    names=[each.name for each in types],
    type_colors=[each.color for each in types],
    colors=data.particles.colors,
    confidence=data.particles["Confidence"],
    type_count=len(structures.types),
    fcc_count=data.attributes["Phasewatch.counts.fcc"],
)
"""


def test_modifier_outputs_named_and_colored_structure_types():
    from ase.build import bulk

    require_dependency(importlib.util.find_spec("ovito"), "OVITO")
    atoms = bulk("Cu").repeat((5, 6, 7))
    atoms.rattle(0.05, seed=0)
    atoms.append("H")
    atoms.write("crystal.xyz")
    subprocess.run([sys.executable, "-c", SCRIPT], check=True, timeout=600)

    model, result = pw.load_model("spheres"), np.load("result.npz")
    expected = model.label(next(pw.read("crystal.xyz")).with_selection("Cu"))
    assert result["names"].tolist() == ["fcc"] * 210 + ["skipped"]
    assert (result["fcc_count"], result["type_count"]) == (210, len(model.classes) + 2)
    assert_allclose(result["confidence"], expected.confidence, atol=1e-4)
    for name in ("colors", "type_colors"):
        colors = np.rint(255 * result[name])
        assert_array_equal(colors, [parse_hex_color(get_label_color(label)) for label in expected.label])
