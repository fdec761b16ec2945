#!/usr/bin/env python3
"""Times the release binary against the simulator, with cloud-like waits in real time, and prints a table."""

import argparse
import contextlib
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

DESTROY = "destroy cluster --dir ."
REAP = "reap --config reap.yaml --yes"
GCP_PROJECT = "--platform gcp --project demo-project"
SUBSCRIPTION = "11111111-2222-3333-4444-555555555555"
AZURE_SUBSCRIPTION = f"--platform azure --subscription {SUBSCRIPTION}"
VCENTER = "--platform vsphere --vcenter URL"
REAPERS_SHARE = "--rate-share 0.5"
FLEET = ("123456789012", "210987654321", "345678901234")
LARGE_FLEET = tuple(str(100_000_000_000 + index) for index in range(20))
MOST_OPEN_FILES = 256
LONGEST_RUN = 7200
SERVICES = ("ec2", "elasticloadbalancing", "elasticfilesystem", "iam", "route53", "s3", "sts", "tagging")


@dataclass(frozen=True)
class Case:
    """A simulated account, as the simulator's arguments, and the command to time in it."""

    name: str
    account: str
    command: str
    deletes: bool = True
    needs_both_cores: bool = False

    @property
    def runs_alone(self) -> bool:
        """A case that only reads ends within seconds, in which another's start would show."""
        return self.needs_both_cores or not self.deletes


@dataclass(frozen=True)
class Usage:
    """What one run of a program has taken."""

    exit_code: int
    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    peak_files: int


CASES = [
    Case("default", "default", DESTROY),
    Case("nodes-120", "nodes --size 120", DESTROY),
    Case("nodes-1200", "nodes --size 1200", DESTROY),
    Case("roles-1000", "roles --size 1000", DESTROY),
    Case("roles-10000", "roles --size 10000", DESTROY),
    Case("versions-100000", "versions --size 100000", DESTROY),
    Case("versions-1000000", "versions --size 1000000", DESTROY),
    Case("reap-20", f"fleet --size 20 {REAPERS_SHARE}", REAP),
    Case("reap-20-snapshots", f"snapshots --size 100000 {REAPERS_SHARE}", REAP),
    Case("reap-200", f"fleet --size 200 {REAPERS_SHARE}", REAP),
    Case("reap-2000", f"large-fleet --size 2000 {REAPERS_SHARE}", REAP, needs_both_cores=True),
    Case("list-17-regions", "regions", "list", deletes=False),
    Case("dry-run", "default", "destroy --metadata metadata.json --dry-run", deletes=False),
    Case("gcp-default", "default --platform gcp", DESTROY),
    Case("gcp-nodes-120", "nodes --size 120 --platform gcp", DESTROY),
    Case("gcp-nodes-1200", "nodes --size 1200 --platform gcp", DESTROY),
    Case("gcp-reap-20", "reap --size 20 --platform gcp", f"reap {GCP_PROJECT} --older-than 24h --yes"),
    Case("gcp-list-200", "reap --size 200 --platform gcp", f"list {GCP_PROJECT}", deletes=False),
    Case("gcp-dry-run", "default --platform gcp", "destroy --metadata metadata.json --dry-run", deletes=False),
    Case("azure-default", "default --platform azure", DESTROY),
    Case("azure-nodes-120", "nodes --size 120 --platform azure", DESTROY),
    Case("azure-reap-20", "reap --size 20 --platform azure", f"reap {AZURE_SUBSCRIPTION} --older-than 24h --yes"),
    Case("azure-list-200", "reap --size 200 --platform azure", f"list {AZURE_SUBSCRIPTION}", deletes=False),
    Case("azure-dry-run", "default --platform azure", "destroy --metadata metadata.json --dry-run", deletes=False),
    Case("vsphere-default", "default --platform vsphere", DESTROY),
    Case("vsphere-nodes-120", "large --size 120 --platform vsphere", DESTROY),
    Case("vsphere-reap-20", "ci-account --size 20 --platform vsphere", f"reap {VCENTER} --older-than 24h --yes"),
    Case("vsphere-list-200", "ci-account --size 200 --platform vsphere", f"list {VCENTER}", deletes=False),
    Case("vsphere-dry-run", "default --platform vsphere", "destroy --metadata metadata.json --dry-run", deletes=False),
]


def environment(url: str) -> dict[str, str]:
    settings = ("AWS_", "GOOGLE_", "GCLOUD_", "AZURE_", "GOVC_", "TAGSWEEP_")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(settings)}
    return inherited | {
        "AWS_ENDPOINT_URL": url,
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "TAGSWEEP_GCP_ENDPOINT": url,
        "GOOGLE_OAUTH_ACCESS_TOKEN": "test",
        "TAGSWEEP_AZURE_ENDPOINT": url,
        "AZURE_SUBSCRIPTION_ID": SUBSCRIPTION,
        **{name: "test" for name in ("AZURE_TENANT_ID", "AZURE_CLIENT_ID", "AZURE_CLIENT_SECRET")},
        # The installer's saved credentials would come before those.
        "HOME": os.devnull,
        # A client that ignores the endpoint gets no further than a closed port.
        **{name: "http://127.0.0.1:9" for name in ("HTTPS_PROXY", "https_proxy")},
        **{name: "127.0.0.1" for name in ("NO_PROXY", "no_proxy")},
    }


def govc_variables(folder: str) -> dict[str, str]:
    """The simulator writes them as one `export` line, and only for vSphere."""
    path = Path(folder, "govc.env")
    assignments = shlex.split(path.read_text())[1:] if path.exists() else []
    return dict(assignment.split("=", 1) for assignment in assignments)


def name_endpoints(metadata: Path, url: str) -> None:
    """Older installers do not read AWS_ENDPOINT_URL."""
    content = json.loads(metadata.read_text())
    if "aws" in content:
        content["aws"]["serviceEndpoints"] = [{"name": name, "url": url} for name in SERVICES]
    metadata.write_text(json.dumps(content))


def timed(command: list[str], folder: str, url: str) -> Usage:
    """Runs a command under the limit on open files. Where /proc tells, they are also counted ten times a second."""
    began = time.monotonic()
    quiet = subprocess.DEVNULL
    variables = environment(url) | govc_variables(folder)
    limited = ["sh", "-c", f'ulimit -n {MOST_OPEN_FILES} && exec "$@"', "sh", *command]
    child = subprocess.Popen(limited, cwd=folder, env=variables, stdin=quiet, stdout=quiet, stderr=quiet)
    has_ended, open_files = threading.Event(), [0]

    def watch() -> None:
        while not has_ended.wait(0.1):
            with contextlib.suppress(OSError):
                open_files.append(len(os.listdir(f"/proc/{child.pid}/fd")))
            if time.monotonic() - began > LONGEST_RUN:
                child.kill()

    threading.Thread(target=watch, daemon=True).start()
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.monotonic() - began
    has_ended.set()
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    cpu = usage.ru_utime + usage.ru_stime
    return Usage(os.waitstatus_to_exitcode(status), seconds, cpu, peak_bytes / 1e6, max(open_files))


def measure(case: Case, program: Path, simulator: Path, profiles: Path) -> tuple[str, bool]:
    """A row of the table, and whether the run was right."""
    with tempfile.TemporaryDirectory() as folder:
        fleet = LARGE_FLEET if case.account.startswith("large-fleet") else FLEET
        accounts = "".join(f"  - {{id: '{id_}', role: 'arn:aws:iam::{id_}:role/reaper'}}\n" for id_ in fleet)
        Path(folder, "reap.yaml").write_text(f"version: 1\nrules: {{older-than: 24h}}\naccounts:\n{accounts}")
        serve = [str(simulator), *case.account.split(), "--profile", str(profiles / f"{case.name}-{program.name}.txt")]
        with subprocess.Popen(serve, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            try:
                url = server.stdout.readline().strip()
                name_endpoints(Path(folder, "metadata.json"), url)
                command = [str(program), *case.command.replace("URL", url).split()]
                usage = timed(command, folder, url)
            finally:
                server.send_signal(signal.SIGTERM)
            audit = server.stdout.read()

    figure = {name: float(number) for number, name in re.findall(r"(\d+) ([a-z]+)", audit.splitlines()[0])}
    stats, floor_line = audit.splitlines()[-2:]
    calls, writes, throttled, refused = re.findall(r"\d+", stats)
    floor = float(floor_line.split()[1])
    faults = [f"exit {usage.exit_code}"] if usage.exit_code else []
    faults += [f"{figure[name]:.0f} {name}" for name in ("harmed", "violations") if figure[name]]
    if case.deletes and figure["leaked"] + figure["held"]:
        faults.append(f"{figure['leaked'] + figure['held']:.0f} left")
    if not case.deletes and int(writes):
        faults.append(f"{writes} writes")
    against_floor = [f"{floor:.1f}", f"{usage.seconds / floor:.2f}"] if case.deletes else ["-", "-"]
    cells = [case.name, program.name, f"{usage.seconds:.1f}", *against_floor, calls, throttled, refused]
    cells += [f"{usage.cpu_seconds:.2f}", f"{usage.peak_megabytes:.0f}", str(usage.peak_files)]
    return row([*cells, ", ".join(faults) or "ok"]), not faults


def row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="the build's directory, such as target/release")
    parser.add_argument("cases", nargs="*", help="default: all")
    parser.add_argument("--peer", type=Path, help="an openshift-install, to run on the cases that it can do")
    parser.add_argument("--jobs", type=int, default=4, help="cases at once; they mostly wait (default 4)")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.cases) - {case.name for case in CASES}:
        parser.error(f"no case {unknown.pop()}; there are: {' '.join(case.name for case in CASES)}")
    ours, simulator = ((arguments.directory / name).resolve() for name in ("tagsweep", "examples/tagsweep-sim"))
    runs = [(case, ours) for case in CASES if case.name in arguments.cases or not arguments.cases]
    if arguments.peer:
        # The installer cannot be pointed at the other simulators.
        on_aws = [case for case, _ in runs if not case.name.startswith(("gcp-", "azure-", "vsphere-"))]
        runs += [(case, arguments.peer.absolute()) for case in on_aws if case.command == DESTROY]

    profiles = (arguments.directory / "profiles").resolve()
    profiles.mkdir(exist_ok=True)
    head = "Case|Program|Seconds|Floor|Ratio|Calls|Throttled|Refused writes|CPU s|Peak MB|Files|Audit".split("|")
    print(row(head), row(["---"] * len(head)), sep="\n", flush=True)
    failed = False
    for alone, jobs in ((False, arguments.jobs), (True, 1)):
        group = [run for run in runs if run[0].runs_alone == alone]
        with ThreadPoolExecutor(jobs) as pool:
            results = pool.map(lambda run: measure(run[0], run[1], simulator, profiles), group)
            for (_, program), (line, is_right) in zip(group, results, strict=True):
                print(line, flush=True)
                failed |= program == ours and not is_right
    print(f"\nWhen each call was made is in {profiles}.", file=sys.stderr)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
