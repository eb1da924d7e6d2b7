"""Whole audits, on sets small enough to take seconds."""

import csv
import io
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import cv2
import labelled
import numpy as np
import pytest
import torch
from brief import attackers_in_full, run_in_process, shows_no_privacy  # noqa: F401
from pictures import code, decodes
from PIL import Image
from places import ROOT

from unsee import UnseeError, audit
from unsee.audit.attacks import attackers
from unsee.audit.reporting import page

ODD_NAME = "=1+1 <b>&'.png"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return labelled.write(tmp_path_factory.mktemp("set"), 300)


@pytest.fixture(scope="module")
def pictures(folder):
    return audit.PictureSet.from_table(folder / "labels.csv", secret="secret")


@pytest.fixture(scope="module")
def unfiltered(folder):
    pictures = audit.PictureSet.from_table(folder / "labels.csv", secret="secret", useful="red")
    return audit.run(pictures, audit.baseline("none"), boxes=folder / "boxes.jsonl", device="cpu")


def numbers(report):
    return json.loads(report.to_json(), parse_constant=pytest.fail)


def accuracies(found):
    return {row["attacker"]: row["accuracy"] for row in found["presence"]}


def blank(rgb):
    return np.full_like(rgb, 128)


def test_the_public_surface_is_deliberate():
    assert audit.__all__ == ["PictureSet", "Report", "baseline", "command", "outputs", "run"]


@pytest.mark.slow
def test_every_attack_succeeds_without_a_filter(unfiltered):
    found = numbers(unfiltered)
    assert (unfiltered.verdict, unfiltered.passed) == ("leaks", None)
    assert min(accuracies(found).values()) > 0.95
    assert 0.85 < found["tv_lower_bound"] < 2 * found["best_accuracy"] - 1
    place = {name: result["rate"] for name, result in found["place"].items()}
    assert place["template_matching"] == 1 and place["localiser"] > 0.9 > 0.3 > place["random_box"]
    assert found["miss_rate"]["rate"] == found["replay"]["accuracy"] == 1
    task = found["utility"].pop("task")
    assert task["clean"] == task["filtered"] > 0.95
    assert found["utility"] == {"l1": 0, "mse": 0, "psnr": None, "ssim": 1, "pixels_changed": 0}


@pytest.mark.slow
@shows_no_privacy  # the outputs are all the same, so no training could help
@pytest.mark.usefixtures("briefly")
def test_every_attack_fails_on_blank_outputs(folder):
    pictures = audit.PictureSet.from_table(folder / "labels.csv", secret="secret", useful="red")
    report = audit.run(pictures, blank, boxes=folder / "boxes.jsonl", max_accuracy=0.7)
    found = numbers(report)
    assert (report.verdict, report.passed) == ("no leak found", True)
    assert (report.best_accuracy, report.tv_lower_bound) == (0.5, 0)
    assert max(result["rate"] for result in found["place"].values()) < 0.3
    assert found["miss_rate"]["rate"] == 0 and found["replay"]["lower"] < 0.5
    task = found["utility"]["task"]
    assert task["clean"] > 0.95 and task["filtered"] == task["retrained"] == 0.5


@pytest.mark.slow
def test_a_cover_fools_only_the_weak_attacker_and_hides_the_content(folder, pictures):
    def cover(rgb):
        return np.where(np.isin(rgb, (0, 255)), 120, rgb).astype(np.uint8)

    report = audit.run(pictures, cover, boxes=folder / "boxes.jsonl", max_accuracy=0.7)
    found = numbers(report)
    assert (report.verdict, report.passed) == ("leaks", False)
    assert accuracies(found)["weak"] < 0.7 and report.best_accuracy > 0.95
    assert found["replay"]["lower"] < 0.5 < found["replay"]["upper"]


@pytest.mark.slow
@pytest.mark.usefixtures("briefly")
def test_a_leak_in_one_bit_is_found(pictures):
    def tattle(rgb):
        output = np.random.default_rng(rgb.sum()).integers(256, size=rgb.shape, dtype=np.uint8)
        output[0, 0, 0] = output[0, 0, 0] & 254 | (rgb.max() == 255)
        return output

    assert audit.run(pictures, tattle).best_accuracy > 0.99


@pytest.mark.slow
@shows_no_privacy
@pytest.mark.usefixtures("briefly")
def test_two_halves_of_one_class_are_inconclusive_with_a_bound_of_zero(tmp_path):
    def nothing(picture, rng):
        return picture, []

    labelled.write(tmp_path, 200, are_paired=False, stamp=nothing)
    halves = audit.PictureSet.from_table(tmp_path / "labels.csv", secret="secret")
    report = audit.run(halves, audit.baseline("none"), max_accuracy=0.9, device="cpu")
    assert (report.verdict, report.passed, numbers(report)["tv_lower_bound"]) == (
        "inconclusive",
        False,
        0,
    )
    assert "On unfiltered pictures" in str(report)
    state = torch.random.get_rng_state()
    again = audit.run(halves, audit.baseline("none"), max_accuracy=0.9, device="cpu")
    assert again.to_csv() == report.to_csv()
    assert torch.equal(state, torch.random.get_rng_state())


@pytest.mark.slow
@pytest.mark.usefixtures("briefly")
def test_own_attackers_are_scored_and_one_below_chance_spoils_the_audit(pictures):
    def contrast(pictures, labels):
        assert len(pictures) == len(labels) and pictures[:2][1].shape == (16, 16, 3)
        return lambda picture: picture.std()

    def backwards(pictures, labels):
        return lambda picture: -picture.std()

    own = {"contrast": contrast, "backwards": backwards}
    report = audit.run(pictures, audit.baseline("none"), attackers=own)
    found = accuracies(numbers(report))
    assert found["contrast"] > 0.9 and found["backwards"] < 0.1
    assert report.verdict == "inconclusive" and "backwards" in str(report)
    with pytest.raises(UnseeError, match="'weak' is that of an attacker of unsee's"):
        audit.run(pictures, blank, attackers={"weak": contrast})


@pytest.mark.slow
@pytest.mark.usefixtures("briefly")
def test_spare_minutes_buy_larger_attackers(pictures, unfiltered, monkeypatch):
    monkeypatch.setattr("unsee.audit.attacks.presence._LONGEST", 0.3)
    found = accuracies(numbers(audit.run(pictures, audit.baseline("none"), minutes=1.5)))
    assert found["large resnet"] > 0.95
    assert "large resnet" not in accuracies(numbers(unfiltered))


def coded(folder, payload, count=60):
    """64×64 pictures. The private ones have a QR code if `payload` gives a text."""

    def label(picture, rng):
        if not (text := payload(rng)):
            return labelled.stamp(picture, rng)
        ink = np.pad(code(payload=text, scale=2), 4, constant_values=255)
        x, y = rng.integers(64 - len(ink), size=2)
        picture = picture.copy()
        picture[y : y + len(ink), x : x + len(ink)] = ink[..., None]
        return picture, []

    labelled.write(folder, count, side=64, stamp=label)
    return audit.PictureSet.from_table(folder / "labels.csv", secret="secret")


@pytest.mark.slow
@pytest.mark.usefixtures("briefly")
def test_restoration_reads_blurred_codes_and_the_report_keeps_no_payload(tmp_path):
    pictures = coded(tmp_path, lambda rng: f"PIN{rng.integers(10**9)}")
    report = audit.run(pictures, audit.baseline("blur", sigma=1.6), size=16)
    plain, restored = numbers(report)["content"].values()
    assert plain["rate"] < 0.2 and restored["rate"] > 0.7
    assert "they can read it" in str(report)
    html = re.sub(r'"data:.*?"', "", report.to_html())
    assert "Not shown: a code in it can be read" in html
    assert "PIN" not in report.to_json() + report.to_csv() + html


def test_a_payload_is_not_restored_from_memory(tmp_path):
    coded(tmp_path, lambda rng: "always the same")
    assert decodes(Image.open(tmp_path / "private/b0.png"))
    plain, restored = numbers(unlearned(tmp_path, blank))["content"].values()
    assert (plain["hits"], plain["count"] > 0, restored) == (0, True, None)


@pytest.mark.slow
@shows_no_privacy
@pytest.mark.usefixtures("briefly")
def test_one_readable_code_in_any_split_fails_the_gate(tmp_path):
    payloads = iter(["PIN1"])
    pictures = coded(tmp_path, lambda rng: next(payloads, ""))
    report = audit.run(
        pictures, lambda rgb: rgb if decodes(rgb) else blank(rgb), size=16, max_accuracy=1
    )
    assert (report.verdict, report.passed) == ("leaks", False)
    assert numbers(report)["exposed"]["codes_read"] == 1
    assert "Content: they can read it" in str(report)


def unlearned(folder, subject, **options):
    """An audit's evidence and conclusion, by one attacker who answers at once and knows `stamp`."""
    pictures = audit.PictureSet.from_table(folder / "labels.csv", secret="secret")
    oracle = attackers.from_user("oracle", lambda *_: lambda picture: float(picture.max() == 255))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("unsee.audit.runner.BUILT_IN", {"oracle": oracle})
        patch.setattr("unsee.audit.runner.FOR_REDRAWN", {})
        patch.setattr("unsee.audit.attacks.place.can_learn", lambda sample: False)
        patch.setattr("unsee.audit.reporting.examples.chosen", lambda *_: None)
        return audit.run(pictures, subject, **options)


@pytest.mark.parametrize(
    ("rows", "has_boxes", "word", "count"),
    [
        (0, True, "no leak found", None),
        (6, True, "leaks", "secrets_untouched"),
        (3, True, "inconclusive", "secrets_missed"),
        (16, False, "inconclusive", "pictures_unchanged"),
    ],
)
def test_one_secret_that_is_left_among_hundreds_fails_the_gate(
    folder, rows, has_boxes, word, count
):
    entry = json.loads((folder / "boxes.jsonl").read_text().partition("\n")[0])
    spared = np.array(Image.open(folder / entry["file"]))
    top = entry["regions"][0]["polygon"][0][1] * has_boxes

    def careless(rgb):
        output, left = blank(rgb), np.s_[top : top + rows * np.array_equal(rgb, spared)]
        output[left] = rgb[left]
        return output

    boxes = folder / "boxes.jsonl" if has_boxes else None
    report = unlearned(folder, careless, boxes=boxes, max_accuracy=0.7)
    assert (report.verdict, report.passed) == (word, not count)
    exposed = {name: found for name, found in numbers(report)["exposed"].items() if found}
    assert exposed == ({count: 1} if count else {})


def test_a_code_is_read_at_the_size_of_its_release(tmp_path):
    def framed(rgb):
        return np.pad(rgb, ((0, 200), (0, 200), (0, 0)), constant_values=255)

    payloads = iter(["PIN1"])
    coded(tmp_path, lambda rng: next(payloads, ""))
    assert numbers(unlearned(tmp_path, framed))["exposed"]["codes_read"] == 1


@pytest.mark.slow
@shows_no_privacy
@pytest.mark.usefixtures("briefly")
def test_a_code_that_decodes_is_a_leak_though_the_control_is_weak(tmp_path):
    payloads = iter(["PIN1"])
    pictures = coded(tmp_path, lambda rng: next(payloads, ""), count=14)
    report = audit.run(pictures, audit.baseline("none"), size=16, max_accuracy=0.55)
    found = numbers(report)
    assert (found["verdict"], found["passed"]) == ("leaks", False)
    assert "On unfiltered pictures" in found["doubts"][0]
    assert "<h1>Leaks, and the gate failed</h1>" in report.to_html()


@pytest.mark.slow
@shows_no_privacy  # the control shows that even shortened attackers would see the size
@pytest.mark.usefixtures("briefly")
def test_attackers_do_not_get_a_size_that_the_filter_hid(tmp_path):
    def larger(picture, rng):
        return labelled.stamp(cv2.resize(picture, (24, 24)), rng)

    folder = labelled.write(tmp_path, 60, stamp=larger)
    pictures = audit.PictureSet.from_table(folder / "labels.csv", secret="secret")
    report = audit.run(pictures, lambda rgb: blank(rgb)[:16, :16], boxes=folder / "boxes.jsonl")
    assert min(row["accuracy"] for row in numbers(report)["controls"]["unfiltered"]) == 1
    assert report.best_accuracy == 0.5


def test_a_command_gets_the_sets_format_in_the_replay_too(tmp_path):
    folder = labelled.write(tmp_path, 20)
    for path in list(folder.glob("*/*.png")):
        Image.open(path).save(path, "JPEG", quality=95)
    program = (
        "import glob, shutil, sys; [shutil.copy(f, sys.argv[2]) for f in glob.glob(sys.argv[1])]"
    )
    tool = audit.command(shlex.join([sys.executable, "-c", program, "{in}/*.jpg", "{out}"]))
    found = numbers(unlearned(folder, tool, boxes=folder / "boxes.jsonl"))
    assert found["replay"]["accuracy"] == 1 and found["exposed"]["secrets_untouched"] == 20


@pytest.mark.slow
@shows_no_privacy
@pytest.mark.usefixtures("briefly")
def test_too_few_minutes_cannot_buy_a_pass(pictures):
    report = audit.run(pictures, blank, minutes=0.001, max_accuracy=0.7)
    assert report.passed and numbers(report)["training_done"] > 0.5  # the least steps suffice here
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("unsee.nn.classifiers._EPOCHS", 300)
        report = audit.run(pictures, blank, minutes=0.001, max_accuracy=0.7)
    assert (report.verdict, report.passed) == ("inconclusive", False)


@pytest.mark.slow
def test_a_restorer_that_was_cut_short_counts_and_no_test_may_rely_on_it(tmp_path, monkeypatch):
    monkeypatch.setattr("unsee.nn.fitting.LEAST_STEPS", 2)
    coded(tmp_path, lambda rng: f"PIN{rng.integers(10**9)}", count=20)
    with pytest.raises(pytest.fail.Exception, match="train them in full"):
        unlearned(tmp_path, blank, minutes=0.001)


@pytest.mark.slow
def test_the_page_is_self_contained_and_shows_originals_only_on_request(unfiltered):
    originals = [page._picture(one.original) for one in unfiltered._predictions.worst]
    html, open_html = unfiltered.to_html(), unfiltered.to_html(show_originals=True)
    assert all(original in open_html and original not in html for original in originals)
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="(.*?)"', html))


@pytest.mark.slow
@pytest.mark.usefixtures("briefly")
def test_the_command_writes_json_a_page_and_scores_in_which_names_stay_text(run, folder, tmp_path):
    shutil.copytree(folder, tmp_path / "set")
    text = (folder / "labels.csv").read_text()
    for path in (tmp_path / "set/private").iterdir():
        path.rename(tmp_path / "set" / (path.stem.replace("b", "=") + ODD_NAME))
    (tmp_path / "set/labels.csv").write_text(
        re.sub(r"private/b(\d+)\.png", rf"=\1{ODD_NAME}", text)
    )
    data = "--labels", "set/labels.csv", "--secret", "secret", "--baseline", "blur", "--sigma", 0.5
    done = run("audit", *data, "--json", "-o", "r.html", "--scores", "s.csv", "--max-accuracy", 0.6)
    found = json.loads(done.stdout)
    assert (done.returncode, found["verdict"], found["passed"]) == (1, "leaks", False)
    assert "Attacking the outputs" in done.stderr
    html = (tmp_path / "r.html").read_text()
    assert "&lt;b&gt;&amp;" in html and ODD_NAME not in html
    rows = list(csv.DictReader(io.StringIO((tmp_path / "s.csv").read_text("utf-8-sig"))))
    assert all(row["file"].startswith(("'=", "public/")) for row in rows)
    right = [(float(row["resnet"]) > 0) == (row["class"] == "private") for row in rows]
    assert np.mean(right) == pytest.approx(accuracies(found)["resnet"])
    assert "give --overwrite" in run("audit", *data, "-o", "r.html").stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "give one thing to audit"),
        (["--baseline", "blur", "--kinds", "codes"], "give one thing to audit"),
        (["--kinds", "codes", "--sigma", "2"], "go with --baseline"),
        (["--baseline", "blur", "--useful", "red"], "go with the table"),
        (["--baseline", "blur", "-o", "photo.png", "--overwrite"], "has the name of"),
        (["--filter", "photo.png"], "damaged, or no filter file"),
    ],
)
def test_wrong_usage(run, folder, arguments, cause):
    done = run("audit", *labelled.folders(folder), *arguments)
    assert done.returncode == 2 and cause in done.stderr


def test_a_gate_in_percent_is_refused(pictures):
    with pytest.raises(UnseeError, match="at most 1, not 55"):
        audit.run(pictures, blank, max_accuracy=55)


@pytest.mark.slow
@pytest.mark.usefixtures("briefly")
def test_the_documented_example_runs(folder, tmp_path, monkeypatch, capsys):
    text = (ROOT / "docs/guides/auditing.md").read_text(encoding="utf-8")
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "set"))
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})
    assert "leaks" in capsys.readouterr().out
    assert "contrast" in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_an_audit_on_a_gpu(folder, pictures):
    report = audit.run(
        pictures, audit.baseline("none"), boxes=folder / "boxes.jsonl", device="cuda"
    )
    assert report.best_accuracy > 0.95 and numbers(report)["place"]["localiser"]["rate"] > 0.9


def test_an_own_attacker_may_be_called_restoration_unless_unsees_runs_too():
    own = {"restoration": lambda pictures, labels: np.std}
    assert "restoration" in audit.runner._own(own, restore=False)
    with pytest.raises(UnseeError, match="that of an attacker of unsee's"):
        audit.runner._own(own, restore=True)
