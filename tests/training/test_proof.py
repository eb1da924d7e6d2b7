"""Channels under --prove."""

import json
from dataclasses import replace

import attributes
import numpy as np
import pytest
from brief import command, shorten
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

import unsee
from unsee.audit import PictureSet
from unsee.audit.subjects import subjects
from unsee.core import filter_file
from unsee.training.channel import record
from unsee.training.channel.settings import Goal
from unsee.training.channel.trainer import Partition

BOUND = 0.4


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("proved")
    data = attributes.write(folder, 1400)
    options = ["--methods", "channel", "--prove", BOUND, "--json", "-o", folder / "out"]
    with pytest.MonkeyPatch.context() as patch:
        shorten(patch)  # the certificate needs no attacker, and the test below brings its own
        done = command("sweep", *data, *options, cwd=folder)
    assert done.returncode == 0, done.stderr
    return next(folder.glob("out/points/*.unsee")), json.loads(done.stdout)[0], done.stderr


@pytest.mark.slow
def test_the_bound_is_proved_and_an_attacker_of_our_own_keeps_within_it(swept):
    path, row, said = swept
    certificate = filter_file.read(path).training["certificate"]
    assert row["tv_proved_bound"] == certificate["tv_proved_bound"] <= BOUND
    assert sum(certificate["pictures_of_each_value"]) <= 400  # the attack split
    assert "as proved" in said and "no attacker at all" in path.with_suffix(".html").read_text()
    filter, (pictures, labels) = unsee.load(path), attributes.many(900)
    outputs = np.array([filter.apply(picture, seed=0).picture for picture in pictures])
    before, after = (
        cross_val_score(LogisticRegression(max_iter=500), np.reshape(own, (900, -1)) / 255, labels)
        for own in (pictures, outputs)
    )
    assert before.mean() > 0.95 and after.mean() < (1 + BOUND) / 2
    constant = np.var(pictures, axis=0).mean()
    assert np.square(outputs - np.array(pictures, float)).mean() < 0.95 * constant


@pytest.mark.slow
def test_an_audit_gives_the_bound_only_for_its_own_secret_and_the_channel_alone(swept):
    alone, after = (subjects.of(unsee.load(swept[0], kinds=kinds)) for kinds in (None, "codes"))
    assert subjects.proved_bound(alone, "waves") == swept[1]["tv_proved_bound"]
    assert subjects.proved_bound(alone, "red") is subjects.proved_bound(after, "waves") is None


@pytest.mark.slow
def test_a_bound_above_the_asked_one_is_a_missed_goal(swept):
    file = filter_file.read(swept[0])
    worse = replace(file, training=file.training | {"certificate": {"tv_proved_bound": 0.4001}})
    assert not record.shortfalls(file, file.training["leak"])
    assert record.shortfalls(worse, file.training["leak"]) == [
        "The asked bound of 0.4 was not proved: it has 0.401."
    ]


def test_a_person_counts_once_and_never_one_that_the_channel_learns_from():
    pictures, labels = attributes.many(600)
    people = np.arange(600) // 3
    contents = PictureSet.from_arrays(pictures, labels=labels, groups=people)._contents
    partition = Partition(contents)
    proof = partition.proof(Goal(prove=0.9), 0)
    groups = contents.groups[np.concatenate(proof._places)]
    assert len(set(groups)) == len(groups) > 30
    assert set(groups).isdisjoint(contents.groups[partition.training])


def test_a_bound_that_the_pictures_cannot_give_is_refused_before_training(tmp_path):
    options = ["--method", "channel", "--prove", 0.1, "-o", "f.unsee"]
    done = command("train", *attributes.write(tmp_path, 140), *options, cwd=tmp_path)
    assert done.returncode == 2 and "too few pictures to prove 0.1" in done.stderr
    assert not list(tmp_path.glob("f.unsee*"))
