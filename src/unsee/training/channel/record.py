"""Putting the measured leak into a channel's file, with the ways in which it falls short."""

from dataclasses import replace
from typing import Any

from unsee.core.filter_file import FilterFile
from unsee.transforms.channel import rounded_up


def shortfalls(file: FilterFile, leak: dict[str, Any]) -> list[str]:
    epsilon, most = (file.training["goal"][name] for name in ("epsilon", "max_mse"))
    found, mse = [], file.training["mse"]
    if epsilon is not None and leak["tv_estimate"] > epsilon:
        found.append(
            f"The asked ε of {epsilon:g} was not reached: a fresh attacker measured"
            f" {leak['tv_estimate']:.3f}."
        )
    if most is not None and mse > most:
        found.append(
            f"The asked MSE of {most:g} was not reached: it has {mse:.2g}. More pictures, or a"
            " smaller --size, let it keep more detail."
        )
    if "certificate" in file.training:
        asked, bound = (
            file.training["goal"]["prove"],
            file.training["certificate"]["tv_proved_bound"],
        )
        if bound > asked:
            found.append(
                f"The asked bound of {asked:g} was not proved: it has {rounded_up(bound)}."
            )
    if not leak["is_secret_visible"]:
        found.append(
            "No attacker could tell the secret even in unfiltered pictures, so it is not known"
            " whether the channel hides it. Give more pictures."
        )
    return found


def with_leak(file: FilterFile, leak: dict[str, Any]) -> FilterFile:
    return replace(
        file,
        settings=file.settings | {"warnings": shortfalls(file, leak)},
        training=file.training | {"leak": leak},
    )
