"""The data sets that can be asked for by name."""

from dataclasses import dataclass
from pathlib import Path

from ..folders import DATA
from .dataset import MNIST_FINGERPRINT

# MNIST and its kin all use these names, so each set needs a folder of its own.
FILE_NAMES = (
    "train-images-idx3-ubyte.gz",
    "train-labels-idx1-ubyte.gz",
    "t10k-images-idx3-ubyte.gz",
    "t10k-labels-idx1-ubyte.gz",
)
CIFAR = "cifar-10"


@dataclass(frozen=True)
class NamedSet:
    title: str
    class_names: tuple[str, ...]
    url: str = ""  # none for the set that ships with CNeural
    md5_sums: tuple[str, ...] = ()  # in the order of `file_names`
    fingerprint: str = ""  # by which a copy that the user brings is known
    file_names: tuple[str, ...] = FILE_NAMES
    shares: tuple[int, ...] = (860, 1, 140, 1)  # roughly how its bytes divide among those files

    @property
    def folder(self) -> Path:
        if not self.url:
            return DATA
        from platformdirs import user_cache_path

        return user_cache_path("cneural", appauthor=False) / self.title.lower()

    def find(self, name: str) -> Path | None:
        """One of its files. The user may have put it in the folder, gzipped or not."""
        candidates = (self.folder / name, self.folder / name.removesuffix(".gz"))
        return next(filter(Path.is_file, candidates), None)

    def missing_files(self) -> list[str]:
        return [name for name in self.file_names if not self.find(name)]

    def how_to_supply(self) -> str:
        origin = f" from {self.url}" if self.url else ""
        return f"Put {', '.join(self.missing_files())}{origin} in {self.folder}."


NAMED_SETS = {
    "mnist": NamedSet("MNIST", tuple("0123456789"), fingerprint=MNIST_FINGERPRINT),
    "fashion-mnist": NamedSet(
        "Fashion-MNIST",
        (
            "T-shirt/top",
            "Trouser",
            "Pullover",
            "Dress",
            "Coat",
            "Sandal",
            "Shirt",
            "Sneaker",
            "Bag",
            "Ankle boot",
        ),
        "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/",
        (
            "8d4fb7e6c68d591d4c3dfef9ec88bf0d",
            "25c81989df183df01b3e8a0aad5dffbe",
            "bef4ecab320f06d8554ea6380940ec79",
            "bb300cfdad3c16e7a12a480ee83cd310",
        ),
        fingerprint="60000-10000-50221339",
    ),
    "kmnist": NamedSet(
        "KMNIST",
        ("o", "ki", "su", "tsu", "na", "ha", "ma", "ya", "re", "wo"),
        "http://codh.rois.ac.jp/kmnist/dataset/kmnist/",
        (
            "bdb82020997e1d708af4cf47b453dcf7",
            "e144d726b3acfaa3e44228e80efcd344",
            "5c965bf0a639b31b8f53240b1b52f4d7",
            "7320c461ea6c1c855c0b718fb2a4b134",
        ),
    ),
    CIFAR: NamedSet(
        "CIFAR-10",
        ("airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"),
        "https://www.cs.toronto.edu/~kriz/",
        ("c32a1d4ab5d03f1284b67883e8d87530",),
        file_names=("cifar-10-binary.tar.gz",),
        shares=(1,),
    ),
}
