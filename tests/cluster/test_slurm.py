"""`snakemake --profile slurm` on a real SLURM: tests/cluster/with-slurm pytest -m cluster"""

import os
import subprocess
import time
from contextlib import contextmanager

import psutil
import pytest
from studies import SEARCH, TINY_TRANSFORMER, Study, grid

pytestmark = pytest.mark.cluster

POLLING = ("--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1")
SUBMIT = ("snakemake", "--profile", "slurm", *POLLING)
ONE_ATTEMPT = (*SUBMIT, "curves", "--retries", "0")


def slurm(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def jobs(study, states="all"):
    """(id, rule, partition, resources) of the study's jobs, as SLURM reports them."""
    fields = "JobID:|,Comment:|,Partition:|,tres-alloc:|,WorkDir:|"
    listed = [line.split("|") for line in slurm("squeue", "-h", "-t", states, "-O", fields).splitlines()]
    return [
        (number, comment.removeprefix("rule_").split("_wildcards")[0], partition, resources)
        for number, comment, partition, resources, folder, _ in listed
        if folder == str(study.folder)
    ]


def until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return found


@contextmanager
def controller(study, *command):
    with (
        (study.folder / "controller.log").open("a") as log,
        subprocess.Popen(study.command(*command), cwd=study.folder, stdout=log, stderr=log) as process,
    ):
        try:
            yield process
            process.wait(240)
        finally:
            process.kill()
            print((study.folder / "controller.log").read_text())


def sharers(study):
    """The processes that accelerate started for this study."""
    return [
        process
        for process in psutil.process_iter(["cmdline", "cwd"])
        if process.info["cwd"] == str(study.folder)
        and "--share" in (process.info["cmdline"] or ())
        and "accelerate.commands.launch" not in process.info["cmdline"]
    ]


def scores(study):
    kept = ("informedness", "tpr", "tnr", "accuracy", "errors")
    return {name: [cell[field] for field in kept] for name, cell in study.cells().items()}


def model_of(study):
    return study.folder / study.sweep().chains["sip-isl"].model.folder


def losses(study):
    path = model_of(study) / "losses.tsv"
    return [float(line.split()[1]) for line in path.read_text().splitlines()[1:]] if path.exists() else []


def interrupt(fault, study, process, workers):
    [(job, *_)] = jobs(study, "running")
    if fault == "scancel":
        slurm("scancel", job)
    elif fault == "time limit":
        slurm("scontrol", "update", f"JobId={job}", "TimeLimit=0:00", "EndTime=now")
    elif fault == "requeue":
        slurm("scontrol", "requeue", job)
        until(lambda: jobs(study, "pending"))
        slurm("scontrol", "update", f"JobId={job}", "StartTime=now")
    elif fault == "killed worker":
        workers[0].kill()
        for other in workers[1:]:
            other.resume()
    else:
        process.kill()
        study.run("snakemake", "--unlock")
        return
    until(lambda: not any(worker.is_running() and worker.status() != "zombie" for worker in workers))


def is_waiting(study):
    """Whether a job has found an earlier run's job still at work."""
    return any("Waiting for" in log.read_text() for log in study.results.glob("runs/**/*.log"))


def test_pretraining_goes_on_from_its_checkpoint_after_each_fault(tmp_path, monkeypatch):
    steps = 320
    learner = TINY_TRANSFORMER | {"pretraining": TINY_TRANSFORMER["pretraining"] | {"steps": steps}}
    study, calm = (Study(tmp_path / name, learners={"sip-isl": learner}, device="cpu") for name in ("a", "b"))
    monkeypatch.chdir(calm.folder)
    calm.run("snakemake", "-c1", "curves", "--until", "fine_tune", "--set-resources", "pretrain:gpu=2")
    expected = losses(calm), scores(calm)

    monkeypatch.chdir(study.folder)
    log = model_of(study) / "losses.tsv"
    # A requeued job starts again by itself, so the next fault falls in the same run.
    for faults in (["scancel"], ["time limit"], ["requeue", "killed worker"], ["killed controller"]):
        with controller(study, *ONE_ATTEMPT) as process:
            for fault in faults:
                saved, written = len(losses(study)), log.exists() and log.stat().st_mtime_ns
                until(lambda written=written: log.exists() and log.stat().st_mtime_ns != written)
                workers = sharers(study)
                for worker in workers:  # or they would finish before SLURM acts
                    worker.suspend()
                assert len(workers) == 2 and saved <= len(losses(study)) < steps
                interrupt(fault, study, process, workers)
    with controller(study, *ONE_ATTEMPT) as second:
        until(lambda: is_waiting(study))
        for worker in workers:
            worker.resume()
    assert second.returncode == 0
    assert (losses(study), scores(study)) == expected


def test_editing_the_study_cannot_reach_a_queued_job(study):
    with controller(study, *ONE_ATTEMPT, "--set-resources", "learn:slurm_extra='--hold'") as process:
        [(job, *_)] = until(lambda: jobs(study, "pending"))
        queued = study.sweep()
        study.settings["learners"]["witness"]["note"] = "edited"
        study.settings["tasks"]["flap"]["test_size"] = 3
        study.save()
        slurm("scontrol", "release", job)
    assert process.returncode == 0
    cells = study.cells().values()
    assert {cell["key"] for cell in cells} == set(map(queued.key, queued.all_cells()))
    assert {(cell["test_words"], str(cell["settings"]["learner"]["settings"])) for cell in cells} == {
        (16, "{}")
    }
    assert "To do: cells 6 " in study.run("snakemake", "-n")


def test_a_study_on_two_processes_equals_a_local_one_and_one_cell_can_be_rerun(tmp_path, monkeypatch):
    learners = {"sip-isl": TINY_TRANSFORMER}
    study = Study(tmp_path / "cluster", learners=learners, searches={"flap": SEARCH}, device="cpu")
    study.run(*SUBMIT)
    placed = {
        rule: (partition, "gres/gpu" in tres or "cpu=4" in tres) for _, rule, partition, tres in jobs(study)
    }
    cpu, gpu = ("cpu", False), ("gpu", True)
    assert placed == {"search": cpu, "make_machines": cpu, "pretrain": gpu, "fine_tune": gpu}
    monkeypatch.chdir(study.folder)
    assert study.sweep().chains["sip-isl"].model.record()["world_size"] == 2
    assert {(cell["process"], cell["world_size"]) for cell in study.cells().values()} == {(0, 2), (1, 2)}

    from_checkpoint = TINY_TRANSFORMER | {"checkpoint": str(model_of(study))}
    local = Study(tmp_path / "local", learners=learners | {"same": from_checkpoint | {"kind": "sip-isl"}})
    monkeypatch.chdir(local.folder)
    local.work()
    assert len(losses(study)) == 20
    assert losses(study) == pytest.approx(losses(local), abs=0.001)
    same = {name.replace("same", "sip-isl"): cell for name, cell in scores(local).items() if "same" in name}
    assert scores(study) == same

    cell, table = study.cell("sip-isl", 4, 1), study.results / "scores.tsv"
    times = {path: path.stat().st_mtime_ns for path in (table, *study.results.glob("cells/*/*/*/*"))}
    study.run(*SUBMIT, "-f", cell)
    assert [path for path in times if path.stat().st_mtime_ns != times[path]] == [study.folder / cell]
    study.run(*SUBMIT, "curves")
    assert table.stat().st_mtime_ns != times[table]
    assert sorted(rule for _, rule, *_ in jobs(study)) == sorted([*placed, "fine_tune_cell"])
    assert scores(study) == same


def test_a_job_that_asked_for_a_gpu_and_has_none_fails(tmp_path, monkeypatch):
    study = Study(tmp_path, learners={"sip-isl": TINY_TRANSFORMER}, seeds=1)
    monkeypatch.chdir(tmp_path)
    study.work()
    study.run(*SUBMIT, "--retries", "0", "-f", study.cell("sip-isl"), succeeds=False)
    assert "this job needs GPU 0" in (study.results / "logs/flap/sip-isl/n=2/seed=0.log").read_text()


@pytest.mark.parametrize("fault", ["scancel", "time limit", "requeue", "killed worker", "killed controller"])
def test_no_finished_cell_is_lost_or_computed_again(study, fault):
    gate, waiting = study.folder / "wait-2", study.folder / "waiting"
    gate.touch()
    with controller(study, *ONE_ATTEMPT) as first:
        worker = psutil.Process(int(until(lambda: waiting.exists() and waiting.read_text())))
        finished = study.cells()
        assert len(finished) == 2
        interrupt(fault, study, first, [worker])
        if fault != "killed controller":
            gate.unlink()
    with controller(study, *ONE_ATTEMPT) as second:
        if gate.exists():  # the orphaned job is still at its cells, and the new one must not repeat them
            until(lambda: is_waiting(study))
            gate.unlink()
    assert second.returncode == 0
    assert study.fits() == grid([2, 4], range(3))
    assert finished.items() <= study.cells().items()
    expected = [f"flap\twitness\t{size}\t{seed}\t0\t0\t1\t0.5" for size, seed in grid([2, 4], range(3))]
    assert (study.results / "scores.tsv").read_text().splitlines()[1:] == expected


def test_a_failed_write_and_a_truncated_cell_cost_those_cells_alone(study):
    blocked = study.cell(size=2, seed=1)
    (blocked / "in the way").mkdir(parents=True)
    study.run(*ONE_ATTEMPT, succeeds=False)
    assert study.fits() == grid([2, 4], range(3))
    assert "n=2/seed=1 failed: IsADirectoryError" in study.run("phonosweep", "status")
    (blocked / "in the way").rmdir()
    blocked.rmdir()
    os.truncate(study.cell(size=4, seed=0), 200)
    study.run(*ONE_ATTEMPT)
    assert study.fits() == [(2, 1), (4, 0)]
    assert (study.results / "scores.tsv").read_text().count("\t0\t0\t1\t0.5\n") == 6
