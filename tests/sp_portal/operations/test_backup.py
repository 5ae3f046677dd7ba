import json
import os
import signal
import stat
from zipfile import ZipFile

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError

from harvest.models import Record
from sp_portal.operations import tables
from sp_portal.operations.archive import MANIFEST, Backup, Refused
from sp_portal.operations.models import Upkeep
from tests.factories import make_record, make_repository

pytestmark = pytest.mark.usefixtures("run", "admin_user")


@pytest.fixture
def file(run, tmp_path):
    make_record(make_repository(), title="Coral")
    run("backup", path := tmp_path / "one.spbackup")
    return path


def rewrite(path, change):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(manifest := json.loads(members[MANIFEST]))
    with ZipFile(path, "w") as archive:
        for name, content in (members | {MANIFEST: json.dumps(manifest)}).items():
            archive.writestr(name, content)


def test_a_backup_is_for_its_owner_only_and_holds_the_key(file, settings):
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert Backup(file).manifest.secret_key == settings.SECRET_KEY
    assert Upkeep.current().backed_up_at == Backup(file).manifest.taken_at


def test_it_notes_the_settings_but_no_secret_one(run, tmp_path, monkeypatch):
    monkeypatch.setenv("SP_PORTAL_NAME", "Reef")
    monkeypatch.setenv("SP_PORTAL_METRICS_TOKEN", "hush-hush")

    run("backup", tmp_path / "file")

    assert Backup(tmp_path / "file").manifest.environment["SP_PORTAL_NAME"] == "Reef"
    assert b"hush-hush" not in (tmp_path / "file").read_bytes()


def test_it_overwrites_no_file(run, tmp_path):
    (path := tmp_path / "thesis").write_text("mine")

    with pytest.raises(CommandError, match="exists already"):
        run("backup", path)

    assert path.read_text() == "mine"


def test_one_that_fails_leaves_no_file(run, tmp_path, monkeypatch):
    def full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(tables.Table, "read", full)

    with pytest.raises(CommandError, match="No space left"):
        run("backup", f"{tmp_path}/backups/")

    assert list((tmp_path / "backups").iterdir()) == []
    assert Upkeep.current().backed_up_at is None


def test_what_a_killed_backup_left_is_cleared_away(run, tmp_path):
    for name in ".killed.spbackup-part", ".running.spbackup-part":
        (tmp_path / name).touch()
    os.utime(tmp_path / ".killed.spbackup-part", (0, 0))

    run("backup", tmp_path)

    assert [path.name for path in tmp_path.glob(".*")] == [".running.spbackup-part"]


def test_keep_makes_the_folder_for_the_first_backup(run, file, tmp_path):
    for _ in range(2):
        run("backup", tmp_path / "new", "--keep", 1)
    assert len(list((tmp_path / "new").iterdir())) == 1


def test_keep_refuses_a_file_and_leaves_it_alone(run, file):
    before = file.read_bytes()
    with pytest.raises(CommandError, match="--keep needs a folder"):
        run("backup", file, "--keep", 1)
    assert file.read_bytes() == before


def test_keep_deletes_only_this_portals_oldest_backups(run, file, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    foreign, cut, oldest, older = (folder / f"portal-202{year}0101T000000.0Z.spbackup" for year in range(4))
    for path in foreign, oldest, older, (named := folder / "portal-mine.spbackup"):
        path.write_bytes(file.read_bytes())
    cut.touch()
    rewrite(foreign, lambda manifest: manifest["tallies"]["publish_identity"].update(checksum=1))

    run("backup", folder, "--keep", 2)

    assert [path.exists() for path in (foreign, cut, oldest, older, named)] == [True, True, False, True, True]


def test_an_empty_installation_is_taken_for_a_wrong_data_folder(run, tmp_path):
    User.objects.all().delete()

    with pytest.raises(CommandError, match="Set SP_PORTAL_HOME and DATABASE_URL"):
        run("backup", f"{tmp_path}/backups/")

    assert not (tmp_path / "backups").exists()


def test_ctrl_c_leaves_no_file_and_no_traceback(run, tmp_path, monkeypatch):
    monkeypatch.setattr(tables.Table, "read", lambda *_: signal.default_int_handler(signal.SIGINT, None))

    with pytest.raises(CommandError, match="Interrupted"):
        run("backup", f"{tmp_path}/backups/")

    assert list((tmp_path / "backups").iterdir()) == []


def test_a_cut_or_altered_file_is_refused(file):
    whole = file.read_bytes()
    inside = whole.index(b"tables/harvest_record") + 60
    for damaged in b"", b"SQLite format 3", whole[:-30], whole[:inside] + b"?!" + whole[inside + 2 :]:
        file.write_bytes(damaged)
        with pytest.raises(Refused, match="is damaged, or is not a backup"):
            Backup(file)


@pytest.mark.parametrize(
    "change",
    [lambda manifest: manifest.update(format=2), lambda manifest: manifest["migrations"].append(["harvest", "0099"])],
)
def test_a_backup_by_a_newer_version_is_refused(run, file, change):
    rewrite(file, change)

    with pytest.raises(CommandError, match="written by a newer version"):
        run("restore", file, "--replace")


def test_a_restore_overwrites_no_data_unasked(run, file):
    later = make_record(Record.objects.get().repository, title="Kelp")

    with pytest.raises(CommandError, match="Add --replace"):
        run("restore", file)

    assert Record.objects.filter(pk=later.pk).exists()


@pytest.mark.slow
def test_a_restore_that_does_not_verify_changes_nothing(run, file):
    make_record(Record.objects.get().repository, title="Kelp")
    rewrite(file, lambda manifest: manifest["tallies"]["harvest_record"].update(checksum=1))

    with pytest.raises(CommandError, match="harvest_record differs from its source"):
        run("restore", file, "--replace")

    assert Record.objects.live().count() == 2
