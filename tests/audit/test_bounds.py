from dataclasses import replace

import numpy as np
import pytest

from unsee.audit.attacks import presence
from unsee.audit.metrics.bounds import Tally, tv_lower_bound
from unsee.audit.reporting import verdict
from unsee.audit.reporting.findings import Accuracy, Content, Controls, Exposed, Findings, Rate


@pytest.mark.parametrize(
    ("true", "false", "count", "bound"),
    [
        (750, 250, 1000, 0.443900),
        (1500, 500, 2000, 0.460829),
        (520, 480, 1000, 0),
        (1000, 0, 1000, 0.992636),
    ],
)
def test_the_bound_has_the_known_values(true, false, count, bound):
    assert tv_lower_bound([Tally(true, count, false, count)]) == pytest.approx(bound, abs=5e-7)


@pytest.mark.slow
def test_the_bound_holds_over_many_attackers_only_because_they_share_alpha():
    rng = np.random.default_rng(0)
    runs = [
        [Tally(rng.binomial(200, 0.6), 200, rng.binomial(200, 0.4), 200) for _ in range(60)]
        for _ in range(200)
    ]
    assert np.mean([tv_lower_bound(tallies) > 0.2 for tallies in runs]) <= 0.05
    assert np.mean([max(tv_lower_bound([t]) for t in tallies) > 0.2 for tallies in runs]) > 0.05


def test_accuracy_is_balanced():
    labels = np.array([1] * 10 + [0] * 90)
    assert Tally.of(np.zeros(100, bool), labels).accuracy == 0.5
    assert Tally.of(labels == 1, labels).accuracy == 1


def test_a_threshold_suits_any_scale_and_never_flips_an_attacker():
    labels, scores = np.array([0, 0, 1, 1]), np.array([100.0, 110, 130, 140])
    assert presence.threshold(scores, labels, is_logit=False) == 120
    assert presence.threshold(-scores, labels, is_logit=False) == -120


def right(share, count=1000):
    return [
        Accuracy.of("x", Tally(round(share * count), count, round((1 - share) * count), count), 1)
    ]


def findings(
    best=0.5,
    unfiltered=1.0,
    shuffled=0.5,
    count=1000,
    replay=None,
    read=None,
    exposed=(0, 0),
    done=1,
):
    return Findings(
        subject="",
        classes=("public", "private"),
        pictures={"test": (count, count)},
        presence=right(best, count),
        controls=Controls(right(unfiltered, count), right(shuffled, count)),
        place=None,
        miss_rate=None,
        content=None if read is None else Content(Rate.of([False] * 9), Rate.of([read] * 9)),
        replay=replay and right(replay)[0],
        exposed=Exposed(*exposed),
        utility=None,
        training_done=done,
        warnings=[],
        settings={},
    )


@pytest.mark.parametrize(
    ("measured", "gate", "word", "passed", "said"),
    [
        ({}, None, "no leak found", None, "only that these attackers failed"),
        ({"read": False, "replay": 0.5}, 0.55, "no leak found", True, "Gate: passed"),
        ({"best": 0.525}, 0.55, "no leak found", False, "upper limit of x is 55.6%"),
        ({"best": 0.55}, 0.6, "leaks", True, "they can tell"),
        ({"best": 1, "count": 20}, 0.55, "leaks", False, "they can tell"),
        ({"replay": 1}, 0.55, "leaks", False, "can check a guess"),
        ({"read": True}, 0.55, "leaks", False, "a code was read"),
        ({"exposed": (1, 0)}, 0.55, "leaks", False, "a code was read"),
        ({"exposed": (0, 3)}, 0.55, "leaks", False, "untouched, in all splits: 3"),
        ({"exposed": (0, 0, 2)}, 0.55, "inconclusive", False, "a part came through"),
        ({"exposed": (0, 0, 0, 2), "best": 0.55}, 0.6, "leaks", False, "came out unchanged"),
        ({"best": 0.9, "unfiltered": 0.5}, None, "leaks", None, "On unfiltered pictures"),
        ({"best": 0.55, "unfiltered": 0.5}, 0.6, "leaks", False, "doubts above remain"),
        ({"best": 0.9, "shuffled": 0.6}, None, "inconclusive", None, "With shuffled labels"),
        ({"replay": 0.9, "shuffled": 0.6}, None, "leaks", None, "can check a guess"),
        ({"done": 0.3}, None, "inconclusive", None, "only 30% of their usual training"),
        ({"done": 0.3, "best": 0.55}, 0.6, "leaks", False, "usual training"),
        ({"done": 0.3, "best": 0.9}, 0.6, "leaks", False, "they can tell"),
        ({"unfiltered": 0.56}, None, "inconclusive", None, "On unfiltered pictures"),
        ({"unfiltered": 0.7}, 0.8, "inconclusive", False, "On unfiltered pictures"),
        ({"shuffled": 0.6}, 0.55, "inconclusive", False, "With shuffled labels"),
        ({"best": 0.4}, 0.55, "inconclusive", False, "below chance"),
        ({"count": 20}, None, "inconclusive", None, "too small"),
        ({"count": 200}, 0.55, "inconclusive", False, "too small"),
    ],
)
def test_the_verdict_and_the_gate(measured, gate, word, passed, said):
    conclusion = verdict.concluded(findings(**measured), gate)
    assert (conclusion.verdict, conclusion.passed) == (word, passed)
    assert said in " ".join(conclusion.summary)


@pytest.mark.parametrize("exposure", [{"read": True}, {"exposed": (1, 0)}, {"exposed": (0, 1)}])
@pytest.mark.parametrize(
    "doubt", [{}, {"unfiltered": 0.5}, {"shuffled": 0.6}, {"best": 0.4}, {"count": 5}, {"done": 0}]
)
def test_an_exposed_secret_is_a_leak_whatever_else_is_in_doubt(exposure, doubt):
    for gate in (None, 0.55, 1):
        conclusion = verdict.concluded(findings(**exposure, **doubt), gate)
        assert (conclusion.verdict, conclusion.passed) == ("leaks", gate and False)


def test_the_summary_tells_of_a_leak_between_values_that_are_not_the_easiest_pair():
    lucky, sure = right(0.7, 10)[0], right(0.6)[0]
    presence = [replace(lucky, values=("a", "b")), replace(sure, values=("a", "c"))]
    conclusion = verdict.concluded(replace(findings(), presence=presence), None)
    assert conclusion.verdict == "leaks" and "they can tell" in conclusion.summary[0]
