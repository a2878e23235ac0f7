"""Opens a URL, file, folder or archive as a bundle of files that a `$ref` cannot leave."""

import gzip
import hashlib
import io
import json
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlsplit

from common.errors import SpecError
from common.limits import Limits
from common.network.urls import is_url

Download = Callable[[str], bytes]
_ZIP, _GZIP = b"PK", b"\x1f\x8b"


@dataclass
class Bundle:
    """A source's files by their path inside it."""

    label: str
    limits: Limits
    files: dict[str, bytes]
    entry: str | None = None  # the one document, where the source is not a folder or archive
    url: str | None = None  # where the entry came from: the base of relative servers
    load: Download | None = None  # gets a file beside the entry when a reference asks for it
    used: set[str] = field(default_factory=set)

    def read(self, path: str) -> bytes:
        if path not in self.files:
            if self.load is None:
                raise SpecError(f"the source has no file {path}")
            self.files[path] = self.load(path)
            _check_size(self.label, [len(data) for data in self.files.values()], self.limits)
        self.used.add(path)
        return self.files[path]

    def digest(self, paths: Iterable[str]) -> str:
        lines = [f"{path} {hashlib.sha256(self.files[path]).hexdigest()}" for path in sorted(paths)]
        return hashlib.sha256("\n".join(lines).encode()).hexdigest()

    def to_archive(self) -> bytes:
        """Returns the files that were read, as a zip archive that `open_stored` opens with no network."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            archive.comment = json.dumps({"entry": self.entry, "url": self.url}).encode()
            for path in sorted(self.used):
                archive.writestr(path, self.files[path])
        return buffer.getvalue()


def open_stored(data: bytes, label: str, limits: Limits) -> Bundle:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
        return Bundle(label, limits, files, **json.loads(archive.comment))


def open_source(source: str, limits: Limits, download: Download) -> Bundle:
    if is_url(source):
        return open_download(source, download(source), limits, download)
    path = Path(source)
    try:
        if path.is_dir():
            return Bundle(source, limits, _read_folder(path, limits))
        bundle = open_bytes(path.name, _read_file(path, limits), limits)
    except OSError as error:
        raise SpecError(f"{source}: {error.strerror}.") from None
    if bundle.entry:
        bundle.load = lambda name: _read_beside(path.parent, name, limits)
    return bundle


def open_download(url: str, data: bytes, limits: Limits, download: Download) -> Bundle:
    parts = urlsplit(url)
    path = unquote(parts.path).lstrip("/")
    bundle = open_bytes(path if posixpath.basename(path) else f"{path}openapi", data, limits)
    if bundle.entry:
        bundle.url = f"{parts.scheme}://{parts.netloc}{parts.path}"
        bundle.load = lambda name: download(urljoin(url, "/" + quote(name)))
    return bundle


def open_bytes(name: str, data: bytes, limits: Limits) -> Bundle:
    _check_size(name, [len(data)], limits)
    if not data.startswith((_ZIP, _GZIP)):
        return Bundle(name, limits, {name: data}, entry=name)
    try:
        return Bundle(name, limits, (_read_zip if data.startswith(_ZIP) else _read_tar)(name, data, limits))
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise SpecError(f"{name}: the archive is truncated or damaged ({error}).") from None


def _read_zip(name: str, data: bytes, limits: Limits) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        _check_size(name, [member.file_size for member in members], limits)
        files = {}
        for member in members:
            path = _member_path(name, member.filename)
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                # zipfile cannot bound what its other codecs unpack in one step.
                raise SpecError(f"{name}: {path} is not compressed with deflate. Make an ordinary zip archive.")
            if not member.is_dir() and not _is_hidden(path):
                with archive.open(member) as stream:
                    files[path] = stream.read(member.file_size)  # the stated size may be a lie
        return files


def _read_tar(name: str, data: bytes, limits: Limits) -> dict[str, bytes]:
    unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.source_bytes + 1)
    _check_size(name, [len(unpacked)], limits)
    files, total = {}, 0
    with tarfile.open(fileobj=io.BytesIO(unpacked), mode="r:") as archive:
        for count, member in enumerate(archive, 1):
            total += member.size  # a sparse member is larger than its share of the archive
            _check_totals(name, total, count, limits)
            path = _member_path(name, member.name)
            if member.isfile() and not _is_hidden(path) and (stream := archive.extractfile(member)):
                files[path] = stream.read()
    return files


def _read_folder(folder: Path, limits: Limits) -> dict[str, bytes]:
    root = folder.resolve()
    paths = [
        path
        for path in root.rglob("*")
        if path.is_file() and not _is_hidden(path.relative_to(root).as_posix()) and path.resolve().is_relative_to(root)
    ]
    _check_size(str(folder), [path.stat().st_size for path in paths], limits)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def _read_file(path: Path, limits: Limits) -> bytes:
    _check_size(path.name, [path.stat().st_size], limits)
    return path.read_bytes()


def _read_beside(folder: Path, name: str, limits: Limits) -> bytes:
    path = (folder / name).resolve()
    if not path.is_relative_to(folder.resolve()):
        raise SpecError(f"{name} links to a file outside the source's folder")
    if not path.is_file():
        raise SpecError(f"the source has no file {name}")
    return _read_file(path, limits)


def _member_path(archive: str, name: str) -> str:
    path = posixpath.normpath(name.replace("\\", "/"))
    if path.startswith("/") or path.split("/")[0] == "..":
        raise SpecError(f"{archive}: the path {name} leaves the archive.")
    return path


def _is_hidden(path: str) -> bool:
    return any(part.startswith(".") or part in ("__MACOSX", "node_modules") for part in path.split("/"))


def _check_size(name: str, sizes: list[int], limits: Limits) -> None:
    _check_totals(name, sum(sizes), len(sizes), limits)


def _check_totals(name: str, size: int, count: int, limits: Limits) -> None:
    if size > limits.source_bytes:
        raise SpecError(f"{name}: unpacked, the source is larger than the limit of {limits.describe('source_bytes')}.")
    if count > limits.source_files:
        raise SpecError(f"{name}: the source has more files than the limit of {limits.describe('source_files')}.")
