"""What has been released keeps working. Add to `stored/`, and never change what is there."""

import inspect
import shutil
from importlib import import_module

import numpy as np
import pytest
from pictures import decodes
from places import STORED

import unsee
from unsee import cli
from unsee.core import filter_file
from unsee.io import saved_regions
from unsee.pipeline.redactor import Redactor
from unsee.pipeline.settings import Settings
from unsee.web import app, guard


def calls(name, thing):
    if isinstance(thing, type):
        fields = getattr(thing, "__dataclass_fields__", ())
        for member in {*vars(thing), *fields}:
            if not member.startswith("_"):
                yield from calls(f"{name}.{member}", getattr(thing, member, None))
    if thing is unsee.Region or inspect.isroutine(thing):
        for place, one in enumerate(inspect.signature(thing).parameters.values()):
            where = "" if one.kind == one.KEYWORD_ONLY else f"{place}: "
            default = (
                "" if one.default is one.empty or callable(one.default) else f"={one.default!r}"
            )
            yield f"{name}({where}{one.name}{default})"
    else:
        yield name


def surface():
    for module in map(import_module, ("unsee", "unsee.audit", "unsee.limits", "unsee.training")):
        for name in module.__all__:
            yield from calls(f"{module.__name__}.{name}", getattr(module, name))
    for command, parser in cli.parsers()[1].items():
        for action in parser._actions:
            for flag in action.option_strings or [action.dest.upper()]:
                if action.dest != "help":
                    yield from (
                        f"unsee {command} {flag} {c}".strip() for c in action.choices or [""]
                    )
    spec = app.made(Redactor.of(Settings.of()), guard.Access()).openapi()
    for path, methods in spec["paths"].items():
        for method, route in methods.items():
            yield f"{method.upper()} {path}"
            yield from (f"{method.upper()} {path}?{p['name']}" for p in route.get("parameters", ()))


def test_the_public_surface_is_the_released_one():
    released, now = set((STORED / "surface.txt").read_text().splitlines()), set(surface())
    assert released - now == set(), "these were released, and must stay"
    assert now - released == set(), "these become promises; if that is meant, list them"


@pytest.mark.parametrize("version", range(1, filter_file.VERSION + 1))
def test_stored_filter_files_open_and_work(version):
    """Their graphs are a few lines each, so that what they do is known exactly."""
    region, autoencoder, channel = (
        unsee.load(STORED / str(version) / f"{method}.unsee")
        for method in ("region", "autoencoder", "channel")
    )
    plain = np.full((48, 64, 3), (40, 120, 200), np.uint8)
    red = plain.copy()
    red[20:30, 30:40] = (255, 0, 0)
    assert region.scan(red) == (unsee.Region("region", [(29, 19), (40, 19), (40, 30), (29, 30)]),)
    assert not region.scan(region.apply(red, key=b"0123456789abcdef").picture)
    assert [one.kind for one in region.apply(plain, key=b"0123456789abcdef").regions] == ["decoy"]
    assert (autoencoder.apply(plain).picture == 255 - plain).all()
    assert 0 < np.abs(channel.apply(plain, seed=0).picture - plain.astype(int)).max() < 8


@pytest.mark.parametrize("version", range(1, saved_regions.VERSION + 1))
def test_stored_regions_open_and_work(run, tmp_path, version):
    shutil.copy(STORED / str(version) / "regions.json", tmp_path)
    assert run("hide", "photo.png", "--regions", "regions.json").returncode == 0
    assert decodes((tmp_path / "photo.png").read_bytes())
    assert not decodes((tmp_path / "photo.unsee.png").read_bytes())
