"""From the measurements to a verdict, and to plain words."""

from dataclasses import dataclass

from unsee.audit.metrics.bounds import Tally
from unsee.audit.reporting import kinds
from unsee.audit.reporting.findings import RELEASES, Accuracy, Findings, Verdict
from unsee.transforms import channel

_LEAST_CONTROL = 0.6
_LEAST_TRAINING = 0.5
_LOOSEST_LIMIT = 0.7  # a test that cannot rule out even this much decides nothing
CAUTION = (
    "An audit can prove a leak, but not privacy: passing means only that these attackers failed,"
    " on these pictures."
)


@dataclass(frozen=True)
class Conclusion:
    verdict: Verdict
    doubts: list[str]
    """Why finding nothing would show nothing. Any of them fails the gate."""
    passed: bool | None
    """None without a gate."""
    summary: list[str]


def _with_limits(result: Accuracy) -> str:
    return f"{result.accuracy:.1%} of the time ({result.lower:.1%} to {result.upper:.1%})"


def _leaks(findings: Findings) -> bool:
    """Doubts excuse no leak, except that presence attackers may have had help."""
    is_told = any(result.lower > 0.5 for result in findings.presence) and not _unsound(findings)
    is_replayed = findings.replay is not None and findings.replay.lower > 0.5
    return bool(findings.exposure) or is_replayed or is_told


def _too_weak(findings: Findings, gate: float | None) -> list[str]:
    unfiltered = findings.controls.unfiltered
    control = max(unfiltered, key=lambda result: result.accuracy)
    is_sure = control.lower > 0.5 and control.accuracy >= _LEAST_CONTROL
    if is_sure and (gate is None or max(result.upper for result in unfiltered) >= gate):
        return []
    return [
        f"On unfiltered pictures the best attacker is right only {_with_limits(control)}, so"
        " failing on filtered ones would show nothing. Give more pictures, or more --minutes."
    ]


def _unsound(findings: Findings) -> list[str]:
    doubts = [
        f"With shuffled labels, {result.name} is still right {_with_limits(result)}. It may"
        " have seen the test's labels, or been very lucky; try another --seed."
        for result in findings.controls.shuffled
        if result.lower > 0.5
    ]
    return doubts + [
        f"The attacker {result.name} is right only {_with_limits(result)}, which is"
        " significantly below chance. Its answers, reversed, would beat a coin; related pictures"
        " on both sides of the split are the usual cause."
        for result in findings.gated
        if result.upper < 0.5
    ]


def _too_small(findings: Findings, gate: float | None) -> list[str]:
    zeros, ones = sorted(findings.pictures["test"])[:2]
    coin = Accuracy.of("", Tally(ones // 2, ones, zeros // 2, zeros), len(findings.presence))
    if coin.upper < (needed := gate or _LOOSEST_LIMIT):
        return []
    return [
        f"The test set is too small to decide. With {ones} and {zeros} independent pictures, even"
        f" a coin has an upper limit of {coin.upper:.1%}, which is not below {needed:.1%}."
    ]


def _too_short(findings: Findings) -> list[str]:
    if findings.training_done >= _LEAST_TRAINING:
        return []
    return [
        f"The attackers had time for only {findings.training_done:.0%} of their usual training, so"
        " their failure shows little. Give more --minutes, or leave that option out."
    ]


def _left(findings: Findings) -> list[str]:
    """Too few to move an accuracy, and yet each may be a whole leak."""
    doubts = []
    if count := findings.exposed.secrets_missed:
        doubts.append(
            f"Secrets of which a part came through, in all splits: {count}. That part may be"
            " enough to read them; cover more, or correct their boxes."
        )
    if count := findings.exposed.pictures_unchanged:
        doubts.append(
            f"Private pictures that came out unchanged, in all splits: {count}. Unless they are"
            " labelled wrongly, their secrets are still there."
        )
    return doubts


def _presence(findings: Findings) -> str:
    best, is_told = findings.best, any(result.lower > 0.5 for result in findings.presence)
    if best.values:
        outcome = "can" if is_told else "showed no sure way to"
        return (
            f"Presence: they {outcome} tell the secret's values apart. The best attacker, at the"
            f" easiest pair, is {best.name}: right {_with_limits(best)}; a coin gets 50%."
        )
    if is_told:
        return (
            "Presence: they can tell whether the secret was there. The best attacker is right"
            f" {_with_limits(best)}; a coin gets 50%."
        )
    return (
        "Presence: no attacker beat a coin by more than luck can explain. The best is right"
        f" {_with_limits(best)}."
    )


def _place(findings: Findings) -> str:
    if (place := findings.place) is None or findings.miss_rate is None:
        return "Place: not tried, since no test picture has a box (--boxes)."
    learned = f" and a learned localiser in {place.localiser.rate:.1%}" if place.localiser else ""
    return (
        f"Place: template matching finds the secret in {place.template_matching.rate:.1%} of"
        f" pictures{learned}; a random box does in {place.random_box.rate:.1%}. The filter left"
        f" part or all of {findings.miss_rate.rate:.1%} of the test's secrets as it was."
    )


def _content(findings: Findings) -> str:
    if (content := findings.content) is None and findings.is_read:
        return "Content: they can read it, in pictures outside the test split."
    if content is None and (findings.text or findings.faces):
        return "Content: no code decodes in the private test pictures."
    if content is None:
        return (
            "Content: not tried, since no code decodes in the private test pictures. This"
            " audit does not say whether the secret can be read."
        )
    restored = content.decoded_after_restoration
    after = (
        f"{restored.hits} after a learned restoration"
        if restored
        else "too few were left to learn a restoration from"
    )
    return (
        f"Content: {'they can read it' if findings.is_read else 'nothing was read'}. In the test,"
        f" decoders read {content.decoded.hits} of {content.decoded.count} codes as they are, and"
        f" {after}."
    )


def _replay(findings: Findings) -> str:
    if (replay := findings.replay) is None:
        return "Replay: not tried. It needs boxes around secrets that differ, and a filter to run."
    outcome = "can check a guess" if replay.lower > 0.5 else "did no better than luck can explain"
    return (
        f"Replay: someone who holds the filter {outcome}. Of two candidate secrets, they pick the"
        f" true one {_with_limits(replay)}."
    )


def _of_noise(findings: Findings) -> list[str]:
    lines = []
    if findings.averaged:
        best = max(findings.averaged, key=lambda result: result.accuracy)
        lines.append(
            f"Averaging: on the mean of {RELEASES} releases of each picture, the best attacker is"
            f" right {_with_limits(best)}. The verdict is about one release."
        )
    if (bound := findings.tv_upper_bound) is not None:
        lines += channel.proofs_in_words(bound, findings.tv_proved_bound)
    if findings.tv_lower_bound > (findings.tv_proved_bound or 1):
        lines.append("The attackers beat that bound, so it does NOT hold for these pictures.")
    return lines


def _exposed(findings: Findings) -> list[str]:
    counts = {
        "codes that decode in the outputs": findings.exposed.codes_read,
        "secrets that came through untouched": findings.exposed.secrets_untouched,
    }
    return [f"Exposed: {what}, in all splits: {count}." for what, count in counts.items() if count]


def _gate(findings: Findings, gate: float, doubts: list[str]) -> tuple[bool, str]:
    worst = max(findings.gated, key=lambda result: result.upper)
    if findings.exposure:
        return False, f"Gate: failed, since {findings.exposure}."
    if worst.upper >= gate:
        limit = f"the upper limit of {worst.name} is {worst.upper:.1%}"
        return False, f"Gate: failed, since {limit}, which is not below {gate:.1%}."
    if doubts:
        return False, "Gate: failed, since the doubts above remain."
    return True, f"Gate: passed. On one release, every attacker's upper limit is below {gate:.1%}."


def concluded(findings: Findings, gate: float | None) -> Conclusion:
    leaks = _leaks(findings)
    doubts = _too_weak(findings, gate) + _unsound(findings)
    if not leaks:
        doubts += _too_small(findings, gate)
    if not leaks or (gate is not None and _gate(findings, gate, [])[0]):
        doubts += _too_short(findings) + _left(findings) + kinds.doubts(findings)
    verdict: Verdict = "leaks" if leaks else "inconclusive" if doubts else "no leak found"
    parts = (part(findings) for part in (_presence, _place, _content, _replay))
    summary = [*_exposed(findings), *doubts, *parts, *kinds.lines(findings), *_of_noise(findings)]
    if gate is None:
        return Conclusion(verdict, doubts, None, [*summary, CAUTION])
    passed, line = _gate(findings, gate, doubts)
    return Conclusion(verdict, doubts, passed, [*summary, line, CAUTION])
