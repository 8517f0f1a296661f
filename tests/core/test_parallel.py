import multiprocessing
import os
import signal
import sys
import time
from collections import deque
from contextlib import nullcontext

import pytest

from sensetag.core import parallel
from sensetag.core.errors import SensetagError
from sensetag.core.parallel import start_workers


@pytest.fixture
def cluster(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "PATIENCE_SECONDS", 0.5)
    monkeypatch.setattr(parallel, "_ANSWER_SECONDS", 1)
    monkeypatch.setattr(parallel, "_CHECK_SECONDS", 0.1)
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        yield cluster


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("result_bytes", [1, 20_000_000])
def test_a_killed_worker_is_one_error_even_while_it_sends(result_bytes, capfd):
    with pytest.raises(SensetagError, match="worker process died"), start_workers(2) as workers:
        results = workers.map(bytes, [result_bytes] * 100_000)
        next(results)
        os.kill(multiprocessing.active_children()[0].pid, signal.SIGKILL)
        deque(results, maxlen=0)
    assert not multiprocessing.active_children()
    assert not capfd.readouterr().err


def test_local_workers_return_results_and_faults_in_order_and_leave_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with start_workers(2) as workers:
        assert list(workers.map(list, ["ab", "", "c"] * 5)) == [["a", "b"], [], ["c"]] * 5
        with pytest.raises(ValueError, match="invalid literal"):
            list(workers.map(int, "1x2"))
    assert not list(tmp_path.glob("sensetag*"))


def test_windows_gets_no_more_processes_than_it_allows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(parallel, "_processes", nullcontext)
    with start_workers(128) as count:
        assert count == 61


def test_a_fault_of_the_work_comes_back_from_a_cluster_as_it_is(cluster):
    with start_workers(scheduler=cluster.scheduler_address) as workers:
        assert list(workers.map(int, "123")) == [1, 2, 3]
        with pytest.raises(ValueError, match="invalid literal"):
            list(workers.map(int, "x"))


@pytest.mark.parametrize(
    ("lose", "message"),
    [
        (lambda cluster: cluster.scale(0), "has had no worker"),
        (lambda cluster: cluster.close(), "lost its scheduler"),
    ],
)
def test_a_lost_cluster_is_one_error(cluster, lose, message):
    with (
        pytest.raises(SensetagError, match=message),
        start_workers(scheduler=cluster.scheduler_address) as workers,
    ):
        results = workers.map(time.sleep, [0.02] * 200)
        next(results)
        # Some results are lost with their worker, and others are yet to be made.
        time.sleep(0.03)
        lose(cluster)
        list(results)
