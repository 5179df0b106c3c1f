"""The folder beside the output where an unfinished run keeps its checkpoint."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from opinex.bundle import MANIFEST, RUN_RECORD, read_manifest
from opinex.errors import OpinexError
from opinex.files.clutter import without_clutter
from opinex.files.output import check_folder_name


class AlreadyRunning(OpinexError):
    pass


class Workspace:
    def __init__(self, output: Path) -> None:
        check_folder_name(output)
        self._output = output.resolve()
        self.folder = self._output.with_name(f"{self._output.name}.partial")
        self.model = self.folder / "model"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        self._check_output()
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.folder / "lock", blocking=False):
                shutil.rmtree(self.model, ignore_errors=True)
                yield
        except Timeout:
            raise AlreadyRunning(
                f"Another run is training {self._output}. Wait for it, or choose another `output=`."
            ) from None
        finally:
            if {path.name for path in without_clutter(self.folder.iterdir())} <= {"lock"} and not self._is_locked():
                # A file browser can hold the folder open, which is no reason to fail a finished run.
                shutil.rmtree(self.folder, ignore_errors=True)

    def _is_locked(self) -> bool:
        try:
            with FileLock(self.folder / "lock", blocking=False):
                return False
        except Timeout:
            return True

    def has(self, name: str) -> bool:
        return (self.folder / f"{name}.pt").exists()

    def save(self, name: str, state: dict[str, Any]) -> None:
        unfinished = self.folder / "unfinished.pt"
        with unfinished.open("wb") as file:
            torch.save(state, file)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(self.folder / f"{name}.pt")

    def remove(self, name: str) -> None:
        (self.folder / f"{name}.pt").unlink(missing_ok=True)

    def load(self, name: str) -> dict[str, Any]:
        return dict(torch.load(self.folder / f"{name}.pt", map_location="cpu", weights_only=True))

    def publish(self) -> None:
        """Puts the finished model in place; an earlier one stays whole until this moment."""
        self._check_output()
        earlier = self.folder / "earlier"
        if self._output.exists():
            shutil.rmtree(earlier, ignore_errors=True)
            self._output.rename(earlier)
        try:
            self.model.rename(self._output)
        except OSError:
            # Windows renames no folder in which a program, such as a virus scanner, has a file open.
            if earlier.exists():
                earlier.rename(self._output)
            raise
        shutil.rmtree(earlier, ignore_errors=True)
        for checkpoint in without_clutter(self.folder.glob("*.pt")):
            checkpoint.unlink()

    def _check_output(self) -> None:
        if self._output.is_file():
            raise OpinexError(f"{self._output} is a file. Give `output=` a new or empty folder.")
        present = {path.name for path in without_clutter(self._output.glob("*"))}
        if MANIFEST in present:
            present -= {MANIFEST, RUN_RECORD, *read_manifest(self._output).checksums}
        if present:
            raise OpinexError(
                f"{self._output} holds {min(present)}, which is no part of a model. "
                "Give `output=` a new or empty folder."
            )
