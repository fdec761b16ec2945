"""Builds a tiny cluster and a neighbour in a real AWS account, destroys the first with tagsweep, and cleans up."""

import argparse
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import boto3  # type: ignore[import-not-found, import-untyped, unused-ignore]

from .cluster import Aws, Cluster
from .console import Failed, Interrupted, check_stop, defer_signals, say, stop
from .ledger import Made, clean_up, code_of

PASSED, FAILED, LEFT_BEHIND, REFUSED, INTERRUPTED = 0, 1, 3, 4, 130

ANNOUNCEMENT = """\
In account {account}, region {aws.region}, this test makes two clusters: {ours} and {theirs}.
Each has a VPC, a subnet, an internet gateway, a security group, one {aws.instance_type} instance with no public
address, a volume of 1 GiB, a bucket with one object, an IAM role with no permissions, its profile, and a private
hosted zone. tagsweep destroys the first. The test then removes all that is left of both.

It should take about ten minutes and cost less than 0.05 USD. If the cleanup cannot finish, what is left costs
up to about 0.50 USD a day, and 0.50 USD a month for each hosted zone."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="live_test", description=__doc__)
    parser.add_argument("binary", help="the tagsweep to test")
    parser.add_argument("--account", required=True, help="the ID of the account that the credentials must be for")
    parser.add_argument("--region", required=True)
    parser.add_argument("--yes", action="store_true", help="do not ask")
    arguments = parser.parse_args()
    if not re.fullmatch(r"[0-9]{12}", arguments.account):
        parser.error("the account must be 12 digits")
    if not re.fullmatch(r"[a-z]+(-[a-z]+)+-[0-9]+", arguments.region):
        parser.error("the region must be a name such as us-east-1")
    if shutil.which(arguments.binary) is None:
        parser.error(f"{arguments.binary} is not a program")
    return arguments


def random_part() -> str:
    """Five characters, of those that the installer puts at the end of an infra ID."""
    return "".join(secrets.choice("bcdfghjklmnpqrstvwxz2456789") for _ in range(5))


def prepare(arguments: argparse.Namespace) -> tuple[Cluster, Cluster]:
    """Checks the account and gets consent. It changes nothing."""
    session = boto3.Session(region_name=arguments.region)
    account = session.client("sts").get_caller_identity()["Account"]
    if account != arguments.account:
        raise Failed(f"the credentials are for account {account}, not {arguments.account}")
    aws = Aws(session)
    ours = f"tagsweep-{random_part()}-{random_part()}"
    # The neighbour's ID starts with the whole of the other's, so a match by prefix would take it too.
    theirs = f"{ours}-{random_part()}"
    say(ANNOUNCEMENT.format(account=account, aws=aws, ours=ours, theirs=theirs))
    if not arguments.yes:
        if not sys.stdin.isatty():
            raise Failed("no terminal to confirm on; pass YES=1 to make")
        if input("\nGo on? [y/N] ").strip().lower() not in ("y", "yes"):
            raise Failed("not confirmed")
    return Cluster(aws, ours), Cluster(aws, theirs)


def run(command: list[str]) -> int:
    say(f"\n$ {' '.join(command)}")
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as child:
        while child.poll() is None:
            if stop.wait(0.2):
                child.terminate()
                child.wait()
    check_stop()
    return child.returncode


def changed(before: dict[Made, object]) -> list[Made]:
    return [resource for resource, state in before.items() if resource.state() != state]


def test(arguments: argparse.Namespace, cluster: Cluster, neighbour: Cluster) -> list[str]:
    """Gives what tagsweep did wrong."""
    cluster.build()
    neighbour.build()
    ours, theirs = cluster.states(), neighbour.states()
    with tempfile.TemporaryDirectory() as folder:
        metadata = Path(folder, "metadata.json")
        metadata.write_text(cluster.metadata())
        destroy = [arguments.binary, "destroy", "--metadata", str(metadata), "--account", arguments.account]
        destroy += ["--timeout", "20m"]

        faults = [f"the dry run exited with code {code}"] if (code := run([*destroy, "--dry-run"])) else []
        faults += [f"the dry run changed the {resource}" for resource in changed(ours | theirs)]
        if faults:
            return faults
        faults = [f"the destroy exited with code {code}"] if (code := run([*destroy, "--yes"])) else []

    # For some seconds after a delete, AWS may still show the resource.
    for _ in range(0 if faults else 15):
        if all(resource.state() is None for resource in cluster.made) or stop.wait(2):
            break
    check_stop()
    faults += [f"the destroy left the {resource}" for resource in cluster.made if resource.state() is not None]
    return faults + [f"the destroy harmed the neighbour's {resource}" for resource in changed(theirs)]


def main() -> int:
    arguments = parse_arguments()
    try:
        cluster, neighbour = prepare(arguments)
    except (Exception, KeyboardInterrupt) as error:
        say(f"\nerror: {str(error) or 'not confirmed'}\n  Nothing was made.")
        return REFUSED

    defer_signals()
    try:
        faults = test(arguments, cluster, neighbour)
    except Interrupted:
        faults = ["the test was interrupted"]
    except Exception as error:
        faults = [f"the test could not go on: {error}"]
        if not isinstance(error, Failed) and not code_of(error):
            faults.append(f"A call with no answer may still have made something. Look for {cluster.name} in names.")
    finally:
        say("\nCleaning up. This can take some minutes, and Ctrl-C does not stop it.")
        left = clean_up(cluster.made + neighbour.made)

    say("\n  ".join(["\nFAILED:", *faults]) if faults else "\nPASSED: the cluster was gone, and its neighbour whole.")
    if left:
        say(f"\nerror: these could not be removed, and may cost money. Remove them by hand in {arguments.region}:")
        for resource, why in left.items():
            say(f"  {resource}: {why}")
        return LEFT_BEHIND
    say("All that the test made is removed.")
    if not faults:
        return PASSED
    return INTERRUPTED if stop.is_set() else FAILED


if __name__ == "__main__":
    sys.exit(main())
