# SPDX-License-Identifier: MIT
"""A build backend (PEP 517) with no requirements, so that pip installs the probe on a machine with no network."""

import base64
import hashlib
import io
import tarfile
import zipfile
from pathlib import Path

VERSION = "0.1.0"
STEM = f"loadline-{VERSION}"
PACKAGE = ("loadline/__init__.py", "loadline/py.typed")
METADATA = f"""\
Metadata-Version: 2.1
Name: loadline
Version: {VERSION}
Summary: Tells the Loadline monitor what a program is doing
License: MIT
Requires-Python: >=3.9
Classifier: Typing :: Typed
""".encode()
WHEEL = b"Wheel-Version: 1.0\nGenerator: offline_build\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def write_wheel(folder: str, code: dict[str, bytes]) -> str:
    info = f"{STEM}.dist-info"
    files = {**code, f"{info}/METADATA": METADATA, f"{info}/WHEEL": WHEEL,
             f"{info}/LICENSE": Path("LICENSE").read_bytes()}
    record = "".join(record_line(name, content) for name, content in files.items()) + f"{info}/RECORD,,\n"
    path = Path(folder, f"{STEM}-py3-none-any.whl")
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in {**files, f"{info}/RECORD": record.encode()}.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path.name


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    return write_wheel(wheel_directory, {name: Path(name).read_bytes() for name in PACKAGE})


def build_editable(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    return write_wheel(wheel_directory, {"loadline.pth": bytes(Path.cwd()) + b"\n"})


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    path = Path(sdist_directory, f"{STEM}.tar.gz")
    with tarfile.open(path, "w:gz") as archive:
        for name in (*PACKAGE, "LICENSE", "offline_build.py", "pyproject.toml"):
            archive.add(name, f"{STEM}/{name}")
        entry = tarfile.TarInfo(f"{STEM}/PKG-INFO")
        entry.size = len(METADATA)
        archive.addfile(entry, io.BytesIO(METADATA))
    return path.name
