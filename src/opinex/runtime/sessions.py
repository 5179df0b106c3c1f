"""The ONNX Runtime sessions of a model folder."""

import os

from opinex.bundle import Bundle, damaged
from opinex.schemes.base import Array, Arrays


class Sessions:
    """One single-threaded session per stage. Workers share them, so no sum depends on the thread count."""

    def __init__(self, bundle: Bundle, stages: tuple[str, ...]) -> None:
        # ONNX Runtime reads this as it loads.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        # Shapes change with every sentence, so memory plans would only pile up.
        options.enable_mem_pattern = False
        self._sessions = {}
        for stage in stages:
            path = bundle.path(f"{stage}.onnx")
            graph = bundle.contents[path.name] if bundle.contents else path
            try:
                self._sessions[stage] = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            except Exception as error:  # Its error classes have no narrower base.
                raise damaged(bundle.folder, f"ONNX Runtime cannot load {path.name} ({error})") from None
        self._inputs = {
            stage: [argument.name for argument in session.get_inputs()] for stage, session in self._sessions.items()
        }

    def __call__(self, stage: str, arrays: Arrays) -> list[Array]:
        # Export drops the inputs that a given encoder or ablation does not use.
        return list(self._sessions[stage].run(None, {name: arrays[name] for name in self._inputs[stage]}))
