"""The two Debian packages, unpacked. clean-roots installs them."""

import platform
import re
import subprocess
import sys
from xml.etree import ElementTree


def test_lintian_finds_no_error_or_warning(packages, output_of):
    output_of("lintian", "--fail-on", "error,warning", *packages.values())


def test_the_desktop_entry_and_appstream_data_are_valid(usr, output_of):
    assert output_of("desktop-file-validate", usr / "share/applications/org.loadline.Loadline.desktop") == ""
    output_of("appstreamcli", "validate", "--no-net", usr / "share/metainfo/org.loadline.Loadline.metainfo.xml")


def test_the_recorder_needs_no_qt_tls_or_boost_library(packages, output_of):
    needs = output_of("dpkg-deb", "--field", packages["loadline-cli"], "Depends", "Recommends")
    assert "libzstd" in needs and not re.search("qt|ssl|tls|boost", needs.lower())


def test_the_installed_recorder_serves(usr):
    command = [usr / "bin/loadline-cli", "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        serving = any("serving http://127.0.0.1:" in line for line in server.stderr)
        server.terminate()
    assert serving


def test_files_are_roots_and_have_plain_permissions(packages, output_of):
    for package in packages.values():
        listed = {tuple(line.split()[:2]) for line in output_of("dpkg-deb", "--contents", package).splitlines()}
        assert listed == {(mode, "root/root") for mode in ("drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--")}


def test_the_policy_names_the_helper(usr):
    policy = ElementTree.parse(usr / "share/polkit-1/actions/org.loadline.perf-helper.policy")
    assert policy.findtext("action/annotate") == "/usr/libexec/loadline/loadline-perf-helper"
    assert (usr / "libexec/loadline/loadline-perf-helper").is_file()


def test_the_window_has_the_portable_recorder_to_copy(usr, output_of):
    recorder = usr / f"libexec/loadline/loadline-cli-linux-{platform.machine()}"
    assert output_of(recorder, "--version") == output_of(usr / "bin/loadline-cli", "--version")


def test_man_pages_and_completions_have_the_options_of_help(repository, output_of):
    output_of(sys.executable, "-B", repository / "tools/write_help.py", repository / "build/release", "--check")
