import numpy as np
import pytest

from sensetag.core.errors import SensetagError
from sensetag.core.journal import Journal, fingerprint, open_journal


def test_a_stopped_run_resumes_and_a_finished_one_leaves_nothing(tmp_path):
    folder = tmp_path / "work"
    with pytest.raises(KeyboardInterrupt), open_journal(folder) as journal:
        journal.append("first", 1, {"size": (2, 3)})
        with journal.saving("weights") as path:
            path.write_text("whole")
        with journal.saving("weights") as path:
            path.write_text("hal")
            raise KeyboardInterrupt
    with open_journal(folder) as journal:
        assert journal.find("first") == [1, {"size": [2, 3]}]
        assert journal.saved("weights").read_text() == "whole"
        assert (journal.find("second"), journal.saved("second")) == (None, None)
    assert not folder.exists()


def test_a_torn_line_costs_only_its_own_step(tmp_path):
    (tmp_path / "log").write_text('["a", 1]\n["b", ')
    Journal(tmp_path, "log").append("c", 3)
    journal = Journal(tmp_path, "log")
    assert journal.entries == [["a", 1], ["c", 3]]
    journal.truncate(1)
    assert journal.find("c") is None
    assert Journal(tmp_path, "log").entries == [["a", 1]]


def test_a_folder_is_never_shared_or_removed_with_a_users_file(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(SensetagError, match="move it"), open_journal(tmp_path):
        pass
    with (
        open_journal(tmp_path, keep=True),
        pytest.raises(SensetagError, match="another run"),
        open_journal(tmp_path, keep=True),
    ):
        pass
    assert (tmp_path / "notes.txt").exists()


def test_a_fingerprint_sees_all_of_an_array():
    array = np.zeros(5000)
    before = fingerprint(array)
    array[2500] = 1
    assert fingerprint(array) != before
