import phasewatch as pw
from phasewatch.pipeline.recorder import Placement, Recorder


def label_frames(model, frames, path, restart_index=None):
    """Record frames or images into a finished run, resuming it before the one at `restart_index`."""
    recorder = Recorder.create(path, model)
    for index, frame in enumerate(frames):
        if index == restart_index:
            recorder.commit()
            recorder.close()
            recorder = Recorder.resume(path)
        recorder.append(recorder.analyzer.analyze(frame), Placement())
    recorder.finish()
    return pw.open_run(path)
