"""The public sets: where they come from, and fetching them."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from opinex.errors import OpinexError
from opinex.labels.reading import read_labelled
from opinex.types import Example

ORIGIN = "https://raw.githubusercontent.com"
_SOURCES = Path(__file__).with_name("sources.tsv")
_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Source:
    """One file of a set, at a pinned commit."""

    file: str
    github_repo: str
    commit: str
    path: str
    sha256: str

    @property
    def dataset(self) -> str:
        return str(PurePosixPath(self.file).parent)

    @property
    def split(self) -> str:
        return PurePosixPath(self.file).stem.lower().removesuffix("_triplets")


def all_sources() -> list[Source]:
    with _SOURCES.open(encoding="utf-8", newline="") as file:
        return [Source(**row) for row in csv.DictReader(file, delimiter="\t")]


def sources_of(name: str) -> list[Source]:
    """The files of a set (`aste-v2`), of one of its domains (`aste-v2/14lap`) or of `all`."""
    wanted = name.lower().strip("/")
    sources = all_sources()
    found = [source for source in sources if wanted == "all" or source.file.lower().startswith(f"{wanted}/")]
    if not found:
        known = ", ".join(dict.fromkeys(source.file.partition("/")[0] for source in sources))
        raise OpinexError(f"There is no set {name!r}. Choose all, {known}, or a part such as aste-v2/14lap.")
    return found


def download(sources: list[Source], folder: Path, origin: str = ORIGIN) -> Iterator[Path]:
    """Fetches the files that are missing or wrong. One that fails its hash never reaches the folder."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    for source in sources:
        url = f"{origin.rstrip('/')}/{source.github_repo}/{source.commit}/{source.path}"
        target = folder / source.file
        try:
            downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
            pooch.retrieve(url, f"sha256:{source.sha256}", target.name, target.parent, downloader=downloader)
        except OSError as error:
            raise OpinexError(f"{url} could not be fetched into {target}: {error}. Check the network.") from None
        except ValueError:
            raise OpinexError(f"{url} does not have its pinned SHA-256, and was discarded. Try again.") from None
        yield target


def read_split(folder: Path, dataset: str, split: str) -> list[Example]:
    return read_labelled(split_file(folder, dataset, split))


def split_file(folder: Path, dataset: str, split: str) -> Path:
    (source,) = (source for source in sources_of(dataset) if source.split == split)
    path = folder / source.file
    if not path.is_file():
        raise OpinexError(f"{path} is missing. Fetch it into {folder} with `opinex data download {dataset}`.")
    return path
