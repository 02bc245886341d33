import os
import socket
import subprocess
import sys

import pytest

import suspense
from suspense import InputError
from suspense.reading.worker import claim
from suspense.studies.batch import job

distributed = pytest.importorskip("distributed")
dask = pytest.importorskip("dask")
psutil = pytest.importorskip("psutil")

HERE = "127.0.0.1"


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's client, and two worker processes with an empty cache."""
    options = {"host": HERE, "dashboard_address": None, "scheduler_port": 0}
    with distributed.LocalCluster(n_workers=0, **options) as scheduler:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--host", HERE, "--no-dashboard", "--dashboard-address", f"{HERE}:0"]
        command += ["--no-nanny", "--nthreads", "1", "--local-directory", str(tmp_path)]
        env = os.environ | {"SUSPENSE_CACHE_DIR": str(tmp_path / "cache")}
        workers = [subprocess.Popen(command, env=env, cwd=tmp_path) for _ in range(2)]
        try:
            with distributed.Client(scheduler, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=300)
                yield client, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_that_loses_a_worker_gives_the_local_tables(
    cluster, rows, local, tmp_path, same_tables, monkeypatch
):
    client, workers = cluster
    for pid in (os.getpid(), *(worker.pid for worker in workers)):
        sockets = psutil.Process(pid).net_connections()
        assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {HERE}
    monkeypatch.setattr(job, "PART_STORIES", 1)
    pids, lost = client.run(os.getpid), []

    def kill_a_busy_worker(done, total):
        busy = [address for address, tasks in client.processing().items() if tasks]
        if busy and not lost:
            lost.append(pids[busy[0]])
            next(worker for worker in workers if worker.pid == lost[0]).kill()

    suspense.batch(
        rows,
        tmp_path / "run",
        scheduler=client.scheduler.address,
        progress=kill_a_busy_worker,
        scene_words=20,
        window_words=10,
    )
    assert len(lost) == len(client.nthreads()) == 1
    same_tables(local.folder, tmp_path / "run")

    def loads():
        from suspense.reading.encoder import load_runner

        return load_runner.cache_info().misses

    assert list(client.run(loads).values()) == [1]


def test_a_scheduler_that_does_not_answer_is_named(rows, tmp_path):
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.3s"}):
        deaf.bind((HERE, 0))
        address = f"tcp://{HERE}:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match=f"Cannot reach a Dask scheduler at {address}"):
            suspense.batch(rows, tmp_path, scheduler=address)


def test_workers_claim_different_gpus_in_whatever_order_they_see_them(tmp_path):
    assert claim(["a", "b", "c"], tmp_path) == 0
    assert claim(["a", "b", "c"], tmp_path) == 1
    assert claim(["b", "a", "c"], tmp_path) == 2
    assert claim(["a"], tmp_path) == 0
