"""Nothing that took time to make may be lost, and no data may be written over."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cneural
from cneural import files
from cneural.cli import progress
from cneural.runs import saving
from cneural.runs.parking import park
from cneural.runs.run import Run

ROOT = Path(__file__).parents[2]
ALWAYS_CHECKPOINTING = """
import sys, cneural.cli, cneural.runs.saving as saving
saving.CHECKPOINT_SECONDS = 0
sys.exit(cneural.cli.main(sys.argv[1:]))
"""


@pytest.fixture
def good(command, small):
    command(f"train {small} --epochs 3 --out good.cneural")
    return Path("good.cneural").read_bytes()


@pytest.fixture
def interrupt(monkeypatch):
    def press_ctrl_c(*_):
        raise KeyboardInterrupt

    return lambda: monkeypatch.setattr(progress.EpochPrinter, "__call__", press_ctrl_c)


@pytest.mark.parametrize("flags", ["--lr 500", "--init zeros"])
def test_a_failed_run_is_saved_beside_a_good_one(command, small, good, flags):
    for name in ("good-unfinished.cneural", "good-unfinished-2.cneural"):
        assert name in command(f"train {small} {flags} --epochs 2 --out good.cneural")[2]
        assert cneural.load_run(name).settings.epochs == 2
    assert Path("good.cneural").read_bytes() == good


def test_an_interrupted_run_is_saved_beside_a_good_one(command, small, good, interrupt):
    interrupt()
    status, _, err = command(f"train {small} --epochs 9999 --out good.cneural")
    assert status == 130 and "good-unfinished.cneural" in err
    assert Path("good.cneural").read_bytes() == good
    command("train --resume good-unfinished.cneural --out good.cneural")
    assert Path("good.cneural").read_bytes() == good


def test_a_run_gives_way_to_its_own_continuation(command, good, interrupt):
    interrupt()
    command("train --resume good.cneural --epochs 9999 --out good.cneural")
    assert cneural.load_run("good.cneural").latest.epoch > 3
    assert not list(Path().glob("*unfinished*"))


def test_a_finished_run_replaces_the_old_one_and_its_own_checkpoints(
    command, small, good, monkeypatch
):
    run = cneural.load_run("good.cneural")
    monkeypatch.setattr(saving, "CHECKPOINT_SECONDS", 0)
    said, out = [], Path("good.cneural")
    checkpoints = saving.Checkpoints(out, run.until(run.start), said.append)
    checkpoints(run.until(run.timeline[2]))
    checkpoints._writing.result()
    assert out.read_bytes() == good and "good-unfinished.cneural" in said[0]
    assert cneural.load_run("good-unfinished.cneural").latest.seen == run.timeline[2].seen
    checkpoints.finish(cneural.resume(run, cneural.load_data("few.npz"), epochs=4))
    assert cneural.load_run(out).latest.epoch == 4 and not list(Path().glob("*unfinished*"))


def test_a_killed_run_leaves_a_checkpoint_that_resumes(command, small, tmp_path):
    flags = f"train {small} --epochs 10000 --out run".split()
    python = [sys.executable, "-c", ALWAYS_CHECKPOINTING]
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(python + flags, env=env, stdout=subprocess.PIPE) as child:
        for _ in child.stdout:
            if Path("run").exists():
                break
        child.kill()
    done = cneural.load_run("run").latest.epoch
    assert 0 < done < 10_000
    assert command(f"train --resume run --epochs {int(done) + 1}")[0] == 0


def test_when_the_last_save_fails_the_data_folder_is_tried(
    command, small, monkeypatch, private_folders
):
    def save(run, path, real=Run.save):
        if private_folders not in path.parents:
            raise cneural.CNeuralError(f"Cannot write {path}: No space left on device.")
        real(run, path)

    monkeypatch.setattr(Run, "save", save)
    status, _, err = command(f"train {small} --epochs 1 --out mine.cneural")
    rescued = private_folders / "rescued" / "mine.cneural"
    assert status == 1 and "No space left" in err and str(rescued) in err
    assert cneural.load_run(rescued).test


def test_workshop_code_that_diverges_is_saved_beside_a_good_run(command, good):
    solution = (ROOT / "tests" / "workshop_solution.txt").read_text("utf-8")
    Path("mine").mkdir()
    Path("mine/workshop.py").write_text(solution.replace("w - rate", "w - 1e30 * rate"))
    status, _, err = command("workshop mine --train --network batches --out good.cneural")
    assert status and "good-unfinished.cneural" in err
    assert Path("good.cneural").read_bytes() == good
    assert cneural.load_run("good-unfinished.cneural").diverged


@pytest.mark.parametrize("refusals", [3, 99])
def test_a_file_that_another_program_holds_is_tried_again(tmp_path, monkeypatch, refusals):
    def replace(draft, target, real=Path.replace):
        if len(pauses) < refusals:
            raise PermissionError(13, "Access is denied")
        real(draft, target)

    path, pauses = tmp_path / "file", []
    path.write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(files.time, "sleep", pauses.append)
    if refusals == 3:
        files.write_whole(path, b"new")
    else:
        with pytest.raises(cneural.CNeuralError, match="Access is denied"):
            files.write_whole(path, b"new")
    assert path.read_bytes() == (b"new" if refusals == 3 else b"old")
    assert list(tmp_path.iterdir()) == [path]


def test_no_command_writes_over_a_runs_data(command, few):
    rows = np.column_stack([few.train.labels[:100], few.train.images[:100].reshape(100, -1)])
    Path("folder").mkdir()
    for name in ("mine.csv", "moved.csv", "folder/train.csv"):
        np.savetxt(name, rows, "%d", ",")
    before = Path("mine.csv").read_bytes()
    command("train --data mine.csv --epochs 1 --out mine.cneural")
    command("train --data folder --epochs 1 --out folder.cneural")
    for line in (
        "export mine.cneural mine.csv",
        "export mine.cneural moved.csv",
        "export folder.cneural folder/train.csv",
        "train --resume mine.cneural --epochs 2 --out mine.csv",
        "train --data folder --out folder/train.csv",
    ):
        status, out, err = command(line)
        assert (status, out) == (2, "") and "overwrite the data" in err, line
        assert Path(line.split()[-1]).read_bytes() == before
    with pytest.raises(cneural.CNeuralError, match="overwrite the data"):
        cneural.load_run("mine.cneural").save("mine.csv")
    for _ in range(2):
        assert command("export folder.cneural folder/curves.csv")[0] == 0


def test_a_parked_run_is_the_same_run(conv_run, few):
    parked = park(conv_run)
    parked.release()
    assert not any(array.flags.owndata for array in parked.run.latest.arrays)
    one, other = (cneural.resume(run, few, epochs=5) for run in (conv_run, parked.run))
    assert [a.tobytes() for a in one.latest.arrays] == [a.tobytes() for a in other.latest.arrays]
