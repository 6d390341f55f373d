"""A parser's crash, hang or runaway allocation costs only its file."""

import gzip
import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import mvlib as mv
from mvlib.data import limits
from mvlib.data.isolation import child, parent
from mvlib.data.isolation.messages import Message, receive, send
from mvlib.data.isolation.parent import Parser
from mvlib.data.read.workbook import Workbook
from tests.data.made_files import xlsx

ROOT = Path(__file__).parents[2]
HARMFUL = ROOT / "tests" / "faults" / "harmful"
ROWS = [["x", "y"], [1.5, 2], [2.5, 7], [3.5, 4]]


def parser(data):
    return Parser("misbehaving", data, "It is damaged.")


@pytest.fixture(autouse=True)
def no_child_is_left():
    before = set(psutil.Process().children())
    yield
    assert set(psutil.Process().children()) <= before


@pytest.fixture(autouse=True)
def misbehaving_can_be_imported(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)


@pytest.fixture
def hook():
    tokens = []
    yield lambda variable, function: tokens.append(variable.set(function))
    for token in tokens:
        token.var.reset(token)


def test_a_crash_is_a_damaged_file_and_leaves_nothing_on_disk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(mv.DataError, match="It is damaged"):
        parser(b"crash").read()
    assert list(tmp_path.iterdir()) == []


def test_a_hang_is_ended(monkeypatch):
    monkeypatch.setattr(limits, "PARSER_SECONDS", 0.1)
    with pytest.raises(mv.DataError, match="still not read"):
        parser(b"hang").read()


def test_a_runaway_allocation_is_ended(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PARSER_BYTES", 50 * limits.MB)
    with pytest.raises(mv.LimitError, match="of memory"):
        parser(b"grow").read()


def test_a_server_can_end_a_parser_and_counts_its_memory(hook):
    def check(size):
        if parent.memory_of_parsers() > 50 * limits.MB:
            raise mv.LimitError("No room.")

    hook(limits.WHILE_PARSING, check)
    with pytest.raises(mv.LimitError, match="No room"):
        parser(b"grow").read()
    assert parent.memory_of_parsers() == 0


def test_a_server_hears_of_a_parser_and_of_each_size_before_it_is_built(hook):
    heard = []
    hook(limits.BEFORE_PARSER, lambda: heard.append("start"))
    hook(limits.ROOM, heard.append)
    with parser(b"abc") as one:
        assert one.read(size=1234).parts == [b"abc"]
    assert heard == ["start", 1234, 3]


def test_what_a_library_prints_does_not_spoil_the_reply():
    with parser(b"print") as one:
        assert one.read().parts == [b"print"]


def test_a_process_serves_one_file_and_imports_little():
    with parser(b"mine") as mine, parser(b"yours") as yours:
        first, again, other = mine.read(), mine.read(), yours.read()
    assert first.fields["pid"] == again.fields["pid"] not in (other.fields["pid"], os.getpid())
    assert again.parts == [b"mine"]
    assert not {"numpy", "mvlib.stats"} & set(first.fields["modules"])


def test_a_process_that_has_long_been_idle_is_replaced(monkeypatch):
    monkeypatch.setattr(parent, "REUSE_SECONDS", -1)
    with parser(b"file") as one:
        assert one.read().fields["pid"] != one.read().fields["pid"]


def test_a_workbook_has_one_process_for_all_its_sheets_which_ends_with_it(hook):
    starts = []
    hook(limits.BEFORE_PARSER, lambda: starts.append(1))
    book = Workbook(xlsx(A=ROWS, B=ROWS, C=ROWS))
    assert [book.grid(name).row(1) for name in book.sheets] == [["1.5", "2"]] * 3
    assert len(starts) == 1


def test_files_are_read_from_several_threads_at_once():
    files = [xlsx(A=[*ROWS, [k + 0.5, 5]]) for k in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert [table.data.loc[4, "x"] for table in pool.map(mv.read_table, files)] == [0.5, 1.5, 2.5, 3.5]


@pytest.mark.parametrize(("program", "name"), [("no-such-python", "json"), (sys.executable, "no_such_parser")])
def test_a_process_that_cannot_start_does_not_blame_the_file(monkeypatch, program, name):
    monkeypatch.setattr(sys, "executable", program)
    with pytest.raises(mv.DataError, match="could not be started"):
        Parser(name, b"file", "It is damaged.").read()


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    (tmp_path / "book.xlsx").write_bytes(xlsx(A=ROWS))
    script = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r})\nimport mvlib\nprint(mvlib.read_table('book.xlsx').variables)"
    )
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.stdout, done.stderr) == ("['x', 'y']\n", "")


def test_a_child_ends_when_its_parent_has_gone():
    process = parent.Process("misbehaving")
    process._requests.close()
    assert process._popen.wait(30) is not None
    process.close()


def test_a_child_has_a_timer_of_its_own_except_while_it_waits_for_room(monkeypatch, hook):
    timers = []
    monkeypatch.setattr(child.faulthandler, "dump_traceback_later", lambda seconds, exit: timers.append(round(seconds)))
    monkeypatch.setattr(child.faulthandler, "cancel_dump_traceback_later", lambda: timers.append(None))
    hook(limits.ROOM, limits.ROOM.get())
    requests, replies = io.BytesIO(), io.BytesIO()
    for message in [Message({}, [b"file"], "read"), *[Message({}, kind="go on")] * 2]:
        send(requests, message)
    requests.seek(0)
    with pytest.raises(EOFError):
        child.serve("misbehaving", requests, replies)
    assert timers == [60, 80, None, 80, None, 80, 60]
    assert replies.getvalue().endswith(b"file")


@pytest.mark.parametrize("kept", [0, 5, -1])
def test_a_message_that_is_cut_short_is_not_taken(kept):
    pipe = io.BytesIO()
    send(pipe, Message({}, [b"cells"]))
    with pytest.raises(EOFError):
        receive(io.BytesIO(pipe.getvalue()[:kept]))


def test_a_failed_allocation_is_a_limit_and_not_damage():
    assert child.answer(lambda data: bytearray(2**60), b"", {}).kind == "too large"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("damaged_spss_one_byte.zsav", "damaged"),
        ("bad_utf8.parquet", "damaged"),
        ("arff_6m_rows.arff.gz", "5,000,000 rows"),
    ],
)
def test_a_harmful_file_is_refused(name, words):
    with pytest.raises(mv.DataError, match=words):
        mv.read_table(HARMFUL / name)


def test_a_blank_name_in_spss_is_replaced():
    assert list(mv.read_table(HARMFUL / "blank_name.zsav").data)[:3] == ["name", "Column 2", "b"]


def test_a_long_level_that_no_row_uses_costs_nothing(hook):
    sizes = []
    hook(limits.ROOM, sizes.append)
    assert len(mv.read_table(HARMFUL / "arff_long_level.arff.gz").data) == 20_000
    assert max(sizes) < limits.MB


def test_a_long_label_is_weighed_before_it_is_spelled_out(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 100 * limits.MB)
    with pytest.raises(mv.LimitError, match="unpacks"):
        mv.read_table(gzip.decompress((HARMFUL / "stata_long_label.dta.gz").read_bytes()))
