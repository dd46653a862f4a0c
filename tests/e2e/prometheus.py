"""Starts `loadline-cli serve` and the real Prometheus, on loopback. conftest.py gives every test the two fixtures:

    server = prometheus([exporter(machine="apu"), exporter(machine="server-8-gpus")])
    server.wait_for_scrapes(5)
"""

import contextlib
import json
import re
import shutil
import socket
import subprocess
import urllib.parse
import urllib.request
from dataclasses import dataclass

import pytest

from described_machine import DescribedMachine
from harness import BUILD, TIMEOUT, cli, wait_until

SAMPLE = re.compile(r"(\w+)(?:\{(.*)\})? (\S+)")
LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')


def require(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def fetch(url):
    """Never through a proxy."""
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=TIMEOUT) as reply:
        return reply.read().decode()


def unescape(text):
    return re.sub(r"\\(.)", lambda escape: "\n" if escape[1] == "n" else escape[1], text)


class Page:
    """What one scrape gave."""

    def __init__(self, text):
        self.text = text
        self.samples = []
        for line in text.split("\n")[:-1]:
            if not line.startswith("#"):
                name, labels, value = SAMPLE.fullmatch(line).groups("")
                self.samples.append((name, {key: unescape(each) for key, each in LABEL.findall(labels)}, float(value)))

    def _find(self, name, wanted):
        return [sample for sample in self.samples
                if sample[0] == name and all(sample[1].get(key, "") == str(value) for key, value in wanted.items())]

    def values(self, name, /, **labels):
        """page.values("loadline_process_cpu_ratio", pid=42)"""
        return [value for _, _, value in self._find(name, labels)]

    def labels(self, name, /, **labels):
        return [found for _, found, _ in self._find(name, labels)]


@dataclass
class Exporter:
    process: subprocess.Popen
    address: str  # "127.0.0.1:PORT", which is its `instance` in Prometheus.
    machine: DescribedMachine | None

    def scrape(self):
        return Page(fetch(f"http://{self.address}/metrics"))

    def wait_for(self, condition):
        """The first page that `condition` is true of."""
        return wait_until(lambda: condition(page := self.scrape()) and page)


@pytest.fixture
def exporter(spawn, tmp_path_factory):
    """exporter(*options, machine=None) returns once it serves. `machine` names a simulated one, and its host."""
    with contextlib.ExitStack() as machines:
        def start(*options, machine=None, listen="127.0.0.1:0"):
            environment = None
            if machine:
                machine = DescribedMachine(machine, tmp_path_factory.mktemp("machine"))
                machines.enter_context(machine.running())
                options, environment = (*options, "--sysroot", machine.root), machine.environment(BUILD)
            process = spawn(cli("serve", "--listen", listen, *options), env=environment)
            said = process.stderr.readline()
            serving = re.fullmatch(r"loadline-cli: serving http://(.*)/metrics\n", said)
            assert serving, said
            return Exporter(process, serving[1], machine)

        yield start


@dataclass
class Prometheus:
    process: subprocess.Popen
    url: str
    exporters: list

    def query(self, expression):
        """The result of an instant query, as (labels, value) pairs."""
        reply = json.loads(fetch(f"{self.url}/api/v1/query?{urllib.parse.urlencode({'query': expression})}"))
        return [(each["metric"], float(each["value"][1])) for each in reply["data"]["result"]]

    def wait_for_scrapes(self, count):
        """Until each exporter has been scraped so often. Prometheus takes up its targets 5 s after it starts."""
        wait_until(lambda: len(self.query(f"sum_over_time(up[1h]) >= {count}")) == len(self.exporters))


def _answers(url):
    with contextlib.suppress(OSError):
        return fetch(url)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def prometheus(spawn, tmp_path_factory):
    """prometheus(exporters, *flags, interval="1s", job="loadline", data=None) returns once it answers queries."""
    program = require("prometheus")

    def start(exporters, *flags, interval="1s", job="loadline", data=None):
        folder = tmp_path_factory.mktemp("prometheus")
        targets = [{"targets": [each.address for each in exporters]}]
        scraping = {"job_name": job, "scrape_interval": interval, "static_configs": targets}
        (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [scraping]}))
        address = f"127.0.0.1:{_free_port()}"
        log = folder / "log"
        with log.open("w") as output:
            process = spawn([program, f"--config.file={folder}/prometheus.yml", f"--web.listen-address={address}",
                             f"--storage.tsdb.path={data or folder / 'data'}", *flags], stdout=output, stderr=output)
        wait_until(lambda: process.poll() is not None or _answers(f"http://{address}/-/ready"))
        assert process.poll() is None, log.read_text()
        return Prometheus(process, f"http://{address}", list(exporters))

    return start
