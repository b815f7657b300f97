"""The public files that a study can name, each pinned by commit and checksum."""

import hashlib
import os
import shutil
from pathlib import Path
from typing import NamedTuple

from phonosweep.errors import InputError

_GITHUB = "https://raw.githubusercontent.com"
_PLP = f"{_GITHUB}/cbelth/PLP/821cf296bce84669831bc1733dab13fd4fe44f68/data"
_TIERS = f"{_GITHUB}/cbelth/Learning-Based-Tiers/27143517847b38713fd06cd197d9c0eccd119593/data"


class Download(NamedTuple):
    url: str
    place: str
    """Its path under PHONOSWEEP_DATA, and under a study's `downloads` folder."""
    checksum: str
    """`sha256:` or `git-blob:`, then the digest."""


def _belth(repository: str, path: str, sha256: str) -> Download:
    return Download(f"{repository}/{path}", f"corpora/{path}", f"sha256:{sha256}")


DOWNLOADS = {
    "unimorph:spa": Download(
        f"{_GITHUB}/unimorph/spa/b9655efb0e5ce0f99809badaa7f4e93017ab8430/spa",
        "lexicon/spa",
        "git-blob:715b9b2e8120a824ef5653a9d7fbf872fc02924d",
    ),
    "corpus:english": _belth(
        _PLP, "english/eng.txt", "efe7ec43037103dc2ab1e520ad3095e3434e7695e5b28cc6425442a536b6a05b"
    ),
    "chart:english": _belth(
        _PLP, "english/ipa.txt", "00725c697c90f0f0daf0599a9167084b827e1fe2d1b21939a0826c5e2f1ddc1d"
    ),
    "corpus:finnish": _belth(
        _TIERS, "finnish/finnish.txt", "42db9852c4ddcff898b8fc011fef0949bcda2631aa3c558ad8a80a18fe0c2ec0"
    ),
    "chart:finnish": _belth(
        _TIERS, "finnish/ipa.txt", "2a57ebf0583a47794f0b0bd673426b3a02bea0e755eac1df48096f809ef7ef51"
    ),
    "corpus:german": _belth(
        _PLP, "german/ger.txt", "5d276956e71019d3b9ec9e6c574dd67cb3a619ade037bfe687d1cd9f658b831a"
    ),
    "chart:german": _belth(
        _PLP, "german/ipa.txt", "8d4523948f932bab6de6b52923585ac3bf723405579d181e91f40802efe41c99"
    ),
    "chart:polish": _belth(
        _PLP, "polish/ipa.txt", "c0c6a57a9eb488cd116b2bafabdd7132c3dcfe635011816ac4e9e6cba9c1c463"
    ),
    "corpus:polish": _belth(
        _PLP, "polish/pol.txt", "a4fb6c00ac7619368ba75194c5ff4035dd04c4d2c25644adc25fa179d3cd579f"
    ),
    "corpus:turkish": _belth(
        _TIERS, "turkish/childes.txt", "789a6d5d3063acc32551b8125db645a59fcd3466aaf66cd03ec0e945c6fbb08f"
    ),
    "chart:turkish": _belth(
        _TIERS, "turkish/ipa.txt", "ab78ed918c7530da6f26cec002445990412b33bea51741bf6b1ab6727295d487"
    ),
}


def fetch(download: Download, folder: Path) -> Path:
    """Put the checked file under `folder`, from PHONOSWEEP_DATA if it is there."""
    import pooch

    def retrieve(url: str, partial: str, _: object) -> None:
        data = os.environ.get("PHONOSWEEP_DATA")
        if data and (origin := Path(data) / download.place).is_file():
            shutil.copyfile(origin, partial)
            _verify(Path(partial), download, origin)
            return
        try:
            pooch.HTTPDownloader()(url, partial, None)
        except OSError as error:
            raise InputError(
                f"could not download {url} ({type(error).__name__}). Fetch it on a machine with a network, "
                f"save it as FOLDER/{download.place}, and set PHONOSWEEP_DATA=FOLDER."
            ) from error
        _verify(Path(partial), download, url)

    target = folder / download.place
    pooch.retrieve(download.url, None, target.name, target.parent, downloader=retrieve)
    _verify(target, download, target)
    return target


def _verify(path: Path, download: Download, origin: Path | str) -> None:
    content = path.read_bytes()
    if download.checksum.startswith("git-blob:"):
        found = "git-blob:" + hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()
    else:
        found = "sha256:" + hashlib.sha256(content).hexdigest()
    if found != download.checksum:
        raise InputError(
            f"this is not the pinned file: its checksum is {found}, not {download.checksum}. "
            f"Replace it with {download.url}",
            origin,
        )
