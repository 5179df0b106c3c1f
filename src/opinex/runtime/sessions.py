"""The ONNX Runtime sessions of a model folder."""

import os
from collections.abc import Sequence

from opinex.bundle import SHARED_TENSOR, WORD_TABLE, Bundle, damaged
from opinex.schemes.base import Array, Arrays

# A graph whose inputs are named so takes a list of batches; see training/export/blocks.py.
LIST_PREFIX = "each/"
# On a CPU the fused kernel takes three times as long as the two that it replaces.
_SLOWER_FUSIONS = ["SkipLayerNormFusion"]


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
                self._sessions[stage] = onnxruntime.InferenceSession(
                    graph, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOWER_FUSIONS
                )
            except Exception as error:  # Its error classes have no narrower base.
                raise damaged(bundle.folder, f"ONNX Runtime cannot load {path.name} ({error})") from None
        inputs = {stage: [each.name for each in session.get_inputs()] for stage, session in self._sessions.items()}
        self._inputs = {stage: [name for name in names if name != SHARED_TENSOR] for stage, names in inputs.items()}
        # A shared word table is an input of the graph that reads it, so that the models need one copy between them.
        table = {SHARED_TENSOR: bundle.word_table()} if WORD_TABLE in bundle.manifest.checksums else {}
        self._tables = {stage: table if SHARED_TENSOR in names else {} for stage, names in inputs.items()}
        self.take_lists = all(name.startswith(LIST_PREFIX) for names in self._inputs.values() for name in names)

    def __call__(self, stage: str, arrays: Arrays) -> list[Array]:
        return self.each(stage, [arrays])[0]

    def each(self, stage: str, batches: Sequence[Arrays]) -> list[list[Array]]:
        # Export drops the inputs that a given encoder or ablation does not use.
        run, names = self._sessions[stage].run, self._inputs[stage]
        if batches and self.take_lists:
            lists = {name: [arrays[name.removeprefix(LIST_PREFIX)] for arrays in batches] for name in names}
            return [list(outputs) for outputs in zip(*run(None, lists | self._tables[stage]), strict=True)]
        return [list(run(None, {name: arrays[name] for name in names})) for arrays in batches]
