"""`cmake --install` of a copy of the sources that is built without the window."""

import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

pytestmark = pytest.mark.timeout(1800)  # With a cold ccache.


@pytest.fixture(scope="module")
def prefix(repository, output_of, tmp_path_factory):
    """It is chosen only when installing, is awkward to quote, and is given by a relative path through a link."""
    folder = tmp_path_factory.mktemp("prefix")
    source = folder / "source"
    for name in output_of("git", "ls-files", "-z", cwd=repository).split("\0")[:-1]:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(repository / name, source / name)
    # The flags are those of CI's own build, so ccache has the objects.
    output_of("cmake", "--preset", "release", "-DLOADLINE_GUI=OFF", "-DLOADLINE_TESTS=OFF", "-DLOADLINE_WERROR=ON",
              "-DCMAKE_DISABLE_FIND_PACKAGE_Qt6=ON", cwd=source)
    output_of("cmake", "--build", "--preset", "release", cwd=source)
    (folder / "R&D tools").mkdir()
    (folder / "link").symlink_to("R&D tools")
    output_of("cmake", "--install", "source/build/release", "--prefix", "link", cwd=folder)
    shutil.rmtree(source)
    return folder / "R&D tools"


def test_it_has_the_recorders_files_and_none_of_the_windows(prefix):
    files = {str(path.relative_to(prefix)) for path in prefix.rglob("*") if path.is_file()}
    assert "share/doc/loadline-cli/manual/command-line.md" in files
    assert "share/loadline/python/pyproject.toml" in files
    folders = ("share/doc/", "share/cmake/", "share/loadline/python/")
    assert {name for name in files if not name.startswith(folders)} == {
        "bin/loadline-cli",
        "include/loadline_probe.h",
        "lib/systemd/system/loadline-exporter.service",
        "libexec/loadline/loadline-perf-helper",
        "share/bash-completion/completions/loadline-cli",
        "share/loadline/prometheus/scrape.yml",
        "share/man/man1/loadline-cli.1",
        "share/polkit-1/actions/org.loadline.perf-helper.policy",
        "share/zsh/site-functions/_loadline",
    }


def test_the_policy_and_the_unit_name_the_installed_programs(prefix):
    policy = ElementTree.parse(prefix / "share/polkit-1/actions/org.loadline.perf-helper.policy")
    assert policy.findtext("action/annotate") == str(prefix / "libexec/loadline/loadline-perf-helper")
    unit = (prefix / "lib/systemd/system/loadline-exporter.service").read_text()
    start = unit.partition("\nExecStart=")[2].splitlines()[0]
    assert shlex.split(start) == [str(prefix / "bin/loadline-cli"), "serve", "$LOADLINE_OPTIONS"]


def test_a_project_finds_the_probe_and_is_recorded(prefix, output_of):
    Path("CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.16)
        project(Job CXX)
        set(CMAKE_CXX_STANDARD 11)
        find_package(Loadline 0.1 REQUIRED)
        add_executable(job job.cpp)
        target_link_libraries(job PRIVATE Loadline::probe)""")
    Path("job.cpp").write_text("""
        #include <loadline_probe.h>
        #include <cstdlib>
        int main() {
            loadline::checkpoint("installed");
            return std::system("until grep -qs installed run.csv; do sleep 0.05; done") != 0;
        }""")
    output_of("cmake", "-G", "Ninja", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", "build")
    output_of(prefix / "bin/loadline-cli", "record", "-o", "run.csv", "--no-children", "--", "build/job", timeout=60)
    assert ",event.marker,,,installed" in Path("run.csv").read_text()
