"""Promise: no acknowledged write is lost to a kill, a crowd or a full disk, and no changed byte is served."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from cortexd import Client
from cortexd.store.backups.repository import BackupRepository
from support import faults
from support.changed_bytes import ChangedBytes
from support.harness import ROOT


def test_kills_at_random_moments(cortex, notes):
    kills = faults.Kills(cortex, notes, seed=1).run(12)
    assert kills.acknowledged.total() > 0 < kills.cut_off.total()


def test_changed_bytes_at_random_places(unstarted, notes):
    assert ChangedBytes(unstarted, notes, seed=1).run(12)["mended unasked"]


def test_thirty_two_clients_at_once(cortex, notes):
    assert 32 < len(faults.crowd(cortex, notes, clients=32, steps=4, seed=1)) < 32 * 4


def test_a_write_that_races_a_rollback_is_in_the_palace_or_in_the_backup_of_the_present(cortex):
    point = cortex.client.backup()["id"]

    def keep_adding(number):
        with Client(cortex.home, autostart=False) as client:
            return {client.add(f"Racer {number}, note {step}.")["id"] for step in range(40)}

    with ThreadPoolExecutor(4) as pool:
        writers, saved = [pool.submit(keep_adding, number) for number in range(4)], []
        while not all(writer.done() for writer in writers):
            saved.append(cortex.client.rollback(point)["backup"])
            assert "results" in cortex.client.search("racer")
    repository = BackupRepository(str(cortex.home / "backups"), None)
    rows = (row for backup in saved for row in repository.rows(repository.verified(backup)) if row.table == "drawers")
    found = {row.fields["id"] for row in rows} | {drawer["id"] for drawer in cortex.drawers()}
    assert found == set().union(*(writer.result() for writer in writers))
    cortex.settle()
    assert cortex.client.health()["ok"]


def test_a_full_disk_fails_writes_keeps_reads_and_recovers(tmp_path, notes, model_folder):
    (disk := tmp_path / "disk").mkdir()
    mount = 'mount -t tmpfs -o size=160m small "$1" && shift && exec "$@"'
    on_small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh", disk]
    if sys.platform != "linux" or subprocess.run([*on_small_disk, "true"], capture_output=True).returncode:
        pytest.skip("this system does not let a user mount a small file system")
    assert (
        subprocess.run([*on_small_disk, sys.executable, "-m", "tests.full_disk", disk, notes], cwd=ROOT).returncode == 0
    )
