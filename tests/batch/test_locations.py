"""A batch works on any location, not only on files."""

import pickle
from io import BytesIO

import clips
import pytest
from pictures import decodes, encoded, photo
from places import STORED

from unsee.batch import local, records, run
from unsee.batch.jobs import Job, Watch
from unsee.batch.work import Hiding
from unsee.core import filter_file
from unsee.io.locations import Location
from unsee.pipeline.redactor import Redactor
from unsee.pipeline.settings import Settings


class InMemory(Location):
    name = ""

    def __init__(self, name, data=None):
        self.name, self.data = name, data

    def open(self):
        return BytesIO(self.data)

    def write(self, data, terms):
        self.data = data.read()

    def is_stored(self):
        return self.data is not None


def test_pictures_and_clips_in_memory_are_hidden_and_resumed(tmp_path):
    clip = clips.write(tmp_path / "in.mp4", clips.sliding(2)).read_bytes()
    given = {"a.png": encoded(photo()), "b.mp4": clip}
    jobs = [Job(InMemory(name, data), InMemory(f"safe/{name}")) for name, data in given.items()]
    hiding = Hiding(Redactor.of(Settings.of()), resumes=True)
    settings = records.Fingerprint(hiding.fingerprint(), go_by_name=False)

    def engine(todo):
        return (local.attempt(records.Hashed(hiding, settings), job, Watch()) for job in todo)

    for is_skipped in (False, True):
        outcomes = run.recorded(engine, jobs, settings, None, resume=True)
        assert [(one.is_done, one.is_skipped) for one in outcomes] == [(True, is_skipped)] * 2
    assert decodes(given["a.png"])
    assert not decodes(jobs[0].target.data)
    assert not any(map(decodes, clips.pictures(BytesIO(jobs[1].target.data))))


def test_a_filter_with_no_file_is_never_sent_as_one_that_hides_nothing():
    file = filter_file.read(STORED / "1" / "region.unsee")
    with pytest.raises(TypeError, match="no file"):
        pickle.dumps(Redactor.of_file(file, "region.unsee"))


def test_work_that_is_sent_to_another_process_has_the_same_settings():
    hiding = Hiding(Redactor.of(Settings.of(kinds="codes", threshold=0.3, fill="bar")), mute=True)
    other = pickle.loads(pickle.dumps(hiding))
    assert other.fingerprint() == hiding.fingerprint()
    assert other.fingerprint() != Hiding(Redactor.of(Settings.of()), mute=True).fingerprint()
