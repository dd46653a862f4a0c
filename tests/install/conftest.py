"""These tests need build/release and the packages in build/dist, so tools/check-install runs them."""

import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def output_of():
    def run(*command, **options):
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run


@pytest.fixture(scope="session")
def packages(repository):
    [window], [cli] = ((repository / "build/dist").glob(f"{name}_*.deb") for name in ("loadline", "loadline-cli"))
    return {"loadline": window, "loadline-cli": cli}


@pytest.fixture(scope="session")
def usr(packages, output_of, tmp_path_factory):
    """Both packages, unpacked."""
    root = tmp_path_factory.mktemp("root")
    for package in packages.values():
        output_of("dpkg-deb", "--extract", package, root)
    return root / "usr"


@pytest.fixture(autouse=True)
def own_folders(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
    monkeypatch.chdir(tmp_path)
