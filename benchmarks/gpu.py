"""Labelling on a GPU, beside all the cores of the same machine."""

from collections.abc import Iterator

import phasewatch as pw
from benchmarks.systems import make_hot_crystal, make_quartz
from benchmarks.timing import Measurement, measure_best_seconds
from phasewatch.compute.thread_pool import get_thread_count

FRAME_FACTORIES = {"spheres": make_hot_crystal, "crystals": make_hot_crystal, "silica": make_quartz}


def measure() -> Iterator[Measurement]:
    for name, make_frame in FRAME_FACTORIES.items():
        try:
            gpu_model = pw.load_model(name, device="gpu")
        except pw.InputError as error:
            print(f"| not measured | {error} |")
            return
        for particle_count in (4_000, 1_000_000):
            yield from compare_devices(name, gpu_model, pw.load_model(name), make_frame(particle_count))


def compare_devices(name: str, gpu_model, cpu_model, frame: pw.Frame) -> Iterator[Measurement]:
    from numba import cuda

    title, device_positions = f"`{name}`, {len(frame):,} particles", cuda.to_device(frame.positions)
    options = {"cell": frame.cell, "species": frame.species_index, "species_names": frame.species_names or None}
    jobs = {
        "host to host": lambda: gpu_model.label(frame),
        "from device memory": lambda: gpu_model.label_on_device(device_positions, **options),
        "with the largest region": lambda: gpu_model.analyse(frame),
        f"on {get_thread_count()} cores instead": lambda: cpu_model.label(frame),
    }
    for variant, job in jobs.items():
        yield Measurement(f"{title}, {variant}", measure_best_seconds(job, rounds=10)[0] * 1e3, "ms")
    agreement = (gpu_model.label(frame).label == cpu_model.label(frame).label).mean()
    yield Measurement(f"{title}, labels different from the CPU's", 1e6 * (1 - agreement), "per million")
