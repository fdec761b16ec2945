#!/usr/bin/env python3
"""Times the release binary against the simulator, with cloud-like waits in real time, and prints a table."""

import argparse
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
FLEET = ("123456789012", "210987654321", "345678901234")
LONGEST_RUN = 7200
SERVICES = ("ec2", "elasticloadbalancing", "elasticfilesystem", "iam", "route53", "s3", "sts", "tagging")


@dataclass(frozen=True)
class Case:
    name: str
    account: str
    command: str
    deletes: bool = True


CASES = [
    Case("default", "default", DESTROY),
    Case("nodes-120", "nodes --size 120", DESTROY),
    Case("nodes-1200", "nodes --size 1200", DESTROY),
    Case("roles-1000", "roles --size 1000", DESTROY),
    Case("roles-10000", "roles --size 10000", DESTROY),
    Case("versions-100000", "versions --size 100000", DESTROY),
    Case("versions-1000000", "versions --size 1000000", DESTROY),
    Case("reap-20", "fleet --size 20", REAP),
    Case("reap-200", "fleet --size 200", REAP),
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


def timed(command: list[str], folder: str, url: str) -> tuple[int, float, float, float]:
    """The exit code, the seconds, the CPU seconds and the peak memory in MB."""
    began = time.monotonic()
    quiet = subprocess.DEVNULL
    variables = environment(url) | govc_variables(folder)
    child = subprocess.Popen(command, cwd=folder, env=variables, stdin=quiet, stdout=quiet, stderr=quiet)
    deadline = threading.Timer(LONGEST_RUN, child.kill)
    deadline.start()
    _, status, usage = os.wait4(child.pid, 0)
    deadline.cancel()
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    cpu = usage.ru_utime + usage.ru_stime
    return os.waitstatus_to_exitcode(status), time.monotonic() - began, cpu, peak_bytes / 1e6


def measure(case: Case, program: Path, simulator: Path) -> tuple[str, bool]:
    """A row of the table, and whether the run was right."""
    with tempfile.TemporaryDirectory() as folder:
        accounts = "".join(f"  - {{id: '{id_}', role: 'arn:aws:iam::{id_}:role/reaper'}}\n" for id_ in FLEET)
        Path(folder, "reap.yaml").write_text(f"version: 1\nrules: {{older-than: 24h}}\naccounts:\n{accounts}")
        serve = [str(simulator), *case.account.split()]
        with subprocess.Popen(serve, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            try:
                url = server.stdout.readline().strip()
                name_endpoints(Path(folder, "metadata.json"), url)
                command = [str(program), *case.command.replace("URL", url).split()]
                code, seconds, cpu, memory = timed(command, folder, url)
            finally:
                server.send_signal(signal.SIGTERM)
            audit = server.stdout.read()

    figure = {name: float(number) for number, name in re.findall(r"(\d+) ([a-z]+)", audit.splitlines()[0])}
    stats, floor_line = audit.splitlines()[-2:]
    calls, writes, throttled, refused = re.findall(r"\d+", stats)
    floor = float(floor_line.split()[1])
    faults = [f"exit {code}"] if code else []
    faults += [f"{figure[name]:.0f} {name}" for name in ("harmed", "violations") if figure[name]]
    if case.deletes and figure["leaked"] + figure["held"]:
        faults.append(f"{figure['leaked'] + figure['held']:.0f} left")
    if not case.deletes and int(writes):
        faults.append(f"{writes} writes")
    against_floor = [f"{floor:.1f}", f"{seconds / floor:.2f}"] if case.deletes else ["-", "-"]
    cells = [case.name, program.name, f"{seconds:.1f}", *against_floor, calls, throttled, refused]
    return row([*cells, f"{cpu:.2f}", f"{memory:.0f}", ", ".join(faults) or "ok"]), not faults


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

    head = "Case|Program|Seconds|Floor|Ratio|Calls|Throttled|Refused writes|CPU s|Peak MB|Audit".split("|")
    print(row(head), row(["---"] * len(head)), sep="\n", flush=True)
    failed = False
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = pool.map(lambda run: measure(run[0], run[1], simulator), runs)
        for (_, program), (line, is_right) in zip(runs, results, strict=True):
            print(line, flush=True)
            failed |= program == ours and not is_right
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
