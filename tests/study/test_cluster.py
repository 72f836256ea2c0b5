"""`--cluster`, with a real scheduler and workers."""

import socket
import threading
import time

import pytest

from balancebook.study.run import cluster as dask_cluster
from support.cluster import loopback_cluster
from support.samples import SMALL
from support.whole_games.designs import game

DESIGN = game(
    """repeat 3:
  each player:
    choose road:
      "Safe": gold += sum(roads.pay) + prize
      "Bold": gold += roll(d8)""",
    """player.gold = 0
score = 'gold'
method = 'simulate'
training = 0.01
trials = 2_000
bots = ['random', 'safe', 'learner']
strategy.safe.road = ['Safe']""",
    before="params.prize = 0\ncomponents.roads.file = 'roads.csv'",
)
DESIGN += """
[analysis.dice]
kind = "odds"
method = "simulate"
sweep.n = "1..3"
ask.high = "sum(roll(d6, n)) + prize >= 6"
[goal.safe]
value = "g.picked(bot='learner', choice='road', option='Safe')"
min = "60%"
[goal.all]
value = "g.beats"
min = 0
[goal.worth]
value = "g.worth"
min = 0
[goal.high]
value = "dice.high"
min = 0.1
[variant.rich]
params.prize = 2
[tune]
vary.prize = [0, 1, 6]
"""


@pytest.fixture
def fresh(designer, monkeypatch, tmp_path_factory):
    """Runs a command with nothing in the cache."""
    designer.write(DESIGN)
    designer.write("name,pay\nHigh road,1\n", "designs/roads.csv")

    def run(*arguments):
        monkeypatch.setenv("BALANCEBOOK_CACHE", str(tmp_path_factory.mktemp("cache")))
        return designer.run(*arguments)

    return run


@pytest.mark.slow
def test_the_same_results_even_if_a_worker_is_killed(fresh, designer, tmp_path, monkeypatch):
    commands = [("check", "--json"), ("tune", "designs/game.toml", "--json")]
    alone = [fresh(*it).json for it in commands]
    assert alone[1]["solutions"][0]["params"] == {"prize": 6}
    fresh("build")
    page = designer.read("site/games/game.md")
    with loopback_cluster(tmp_path / "cluster", 2) as cluster, cluster.client() as client:
        monkeypatch.setenv("BALANCEBOOK_CLUSTER", cluster.address)
        assert [fresh(*it).json for it in commands] == alone
        fresh("build")
        assert designer.read("site/games/game.md") == page

        def kill_while_it_holds_a_learner(name, process):
            while process.poll() is None:
                workers = client.scheduler_info()["workers"]
                own = [address for address, it in workers.items() if it["name"] == name]
                if own and any(it.startswith("training") for it in client.has_what(own)[own[0]]):
                    process.kill()
                time.sleep(0.02)

        for number, (command, expected) in enumerate(zip(commands, alone, strict=True)):
            victim = cluster.processes[1 + number]
            killer = threading.Thread(target=kill_while_it_holds_a_learner, args=(f"worker-{number}", victim), daemon=True)  # fmt: skip
            killer.start()
            assert fresh(*command).json == expected
            assert victim.poll() is not None
            killer.join()
            cluster.worker(f"spare-{number}")
            client.wait_for_workers(2, 60)


@pytest.mark.slow
def test_a_worker_with_another_version_is_refused_by_name(designer, tmp_path, monkeypatch):
    monkeypatch.setattr(dask_cluster, "_SECONDS_FOR_A_WORKER", 0.5)
    designer.write(SMALL)
    other = designer.write("__version__ = '0.0.1'", "other/balancebook/__init__.py")
    with loopback_cluster(tmp_path / "cluster") as cluster, cluster.client() as client:
        assert "has no workers" in designer.run("check", "--cluster", cluster.address).err
        cluster.worker("attic", PYTHONPATH=str(other.parent.parent))
        client.wait_for_workers(1, 60)
        done = designer.run("check", "--cluster", cluster.address)
        assert (done.status, "the worker `attic` has Balancebook 0.0.1" in done.err) == (2, True)
        # One that joins later is refused when it is given work.
        late = dask_cluster.DaskCluster(client, cluster.address)
        with pytest.raises(dask_cluster.ClusterFailure, match="`attic`"):
            late.result(late.submit("sum", sum, [1, 2]))


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "nonsense://127.0.0.1:{port}"])
def test_a_scheduler_that_cannot_be_reached(designer, monkeypatch, address):
    monkeypatch.setattr(dask_cluster, "_SECONDS_TO_CONNECT", 0.3)
    designer.write(SMALL)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = designer.run("check", "--cluster", address.format(port=closed.getsockname()[1]))
    assert (done.status, done.out) == (2, "")
    assert "no Dask scheduler answers at" in done.err
