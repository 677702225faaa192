"""Run the kernels with another processor's vector width, and generate that processor's code for them.

Usage: python -m tests.compute.other_target TRIPLE CPU FEATURES OUTPUT_DIRECTORY
"""

import sys
from pathlib import Path
from unittest import mock

import llvmlite.binding as llvm
import numpy as np


def compute_results():
    """Return outputs that together depend on every vectorized kernel of the search, descriptors and classifier."""
    import phasewatch as pw
    from phasewatch.descriptors import LocalOrder

    random = np.random.default_rng(0)
    droplet, gas = random.random((600, 3)) * 18, random.uniform(-30, 50, (30, 3))
    frame = pw.Frame(np.vstack([droplet, gas]), [90] * 3, species=random.choice(["Si", "O"], 630))
    return {
        "local_order": LocalOrder().describe(frame),
        "local_order_2d": LocalOrder(2).describe(pw.Frame(frame.positions[:, :2])),
        "embedding": pw.load_model("spheres").label(frame).embedding,
        "laaf": pw.Laaf("Si", ("Si", "O")).fold(random.normal(size=(100, 20)), np.zeros(20)).describe(frame),
    }


def main(triple, cpu, features, output_directory):
    with mock.patch("numba.core.codegen.get_host_cpu_features", lambda: features):  # numba still targets the host
        from phasewatch.compute import simd
    with mock.patch("phasewatch.neighbors.search.search_small_frame", lambda *_: None):  # it only calls other kernels
        np.savez(Path(output_directory, "results.npz"), width=simd.WIDTH, **compute_results())

    from phasewatch.descriptors import bond_order, laaf_kernels, local_order
    from phasewatch.model import kernel
    from phasewatch.neighbors import grid, shells

    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(triple).create_target_machine(cpu, features)
    with Path(output_directory, "kernels.s").open("w") as output:
        for function in (
            *(grid.locate_points, shells.find_sann_bonds, shells.find_cutoff_bonds, kernel.label_rows),
            *(bond_order._compute_rows, bond_order._average_rows, local_order._compute_rows, local_order._combine_rows),
            *(laaf_kernels.sum_fingerprints, laaf_kernels.average_fingerprints),
        ):
            dispatcher = function.__wrapped__
            module = llvm.parse_assembly(dispatcher.inspect_llvm(dispatcher.signatures[0]))
            module.triple, module.data_layout = triple, str(machine.target_data)
            output.write(machine.emit_assembly(module))


if __name__ == "__main__":
    main(*sys.argv[1:])
