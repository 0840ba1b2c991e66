"""What every tool of the registry owes its users. A new tool is covered once it has a line in every_tool.txt."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path

import pytest

from lidtools.cli import manuals, registry
from lidtools.cli.flags import split_words
from lidtools.cli.main import run_command
from lidtools.cli.tool import Tool
from tests.cli.sample_files import as_saved_on_windows, broken_forms, is_text, make_samples, odd_forms

LINES = (Path(__file__).parent / "every_tool.txt").read_text().splitlines()
CALLS = {words[0]: words for words in (shlex.split(line, comments=True) for line in LINES) if words}

# These read whole folders or need a download. Their own test files give them bad input.
TESTED_APART = {
    "train-lid",
    "identify",
    "score-lid",
    "train-sid",
    "enroll",
    "verify",
    "extract-encoder-feats",
    "make-lre-data",
    "make-sre06-data",
    "simulate-calls",
}
NEEDS_EXTRA = {"decode-tokens": "pocketsphinx"}


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """A folder in which every call has run, and the files that each one found there."""
    folder, before = tmp_path_factory.mktemp("samples"), {}
    make_samples(folder)
    with chdir(folder):
        for name, words in CALLS.items():
            before[name] = set(os.listdir())
            assert name in NEEDS_EXTRA or run_command(words) == 0, name
    return folder, before


@pytest.fixture(params=CALLS)
def call(request, samples, tool, tmp_path, need):
    """One tool's call, in a folder with just its inputs: (name, {input: bytes}, run)."""
    name, (folder, before) = request.param, samples
    if name in NEEDS_EXTRA:
        need(find_spec(NEEDS_EXTRA[name]), f"needs {NEEDS_EXTRA[name]}")
    named = {re.split("[:=]", word)[-1] for word in CALLS[name][1:]} & before[name]
    if named & {"wav.scp", "one.scp"}:
        named.add("a.wav")
    kept = named | {"a.wav", "b.wav"}
    for item in kept:
        (shutil.copytree if (folder / item).is_dir() else shutil.copy)(folder / item, tmp_path / item)
    inputs = {item: (folder / item).read_bytes() for item in sorted(named) if (folder / item).is_file()}

    def run(changed):
        """Run with some inputs changed. Return the result and the files that it made."""
        for item, data in (inputs | changed).items():
            (tmp_path / item).unlink(missing_ok=True) if data is None else (tmp_path / item).write_bytes(data)
        result, made = tool(*CALLS[name], status=None), {}
        for path in [path for path in tmp_path.iterdir() if path.name not in kept]:
            made |= {str(file): file.read_bytes() for file in [path, *path.rglob("*")] if file.is_file()}
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        return result, made

    return name, inputs, run


def test_lists_from_windows_give_the_same_output(call):
    _, inputs, run = call
    clean, expected = run({})
    saved, found = run({item: as_saved_on_windows(data) for item, data in inputs.items() if is_text(data)})
    assert (clean.status, saved.status) == (0, 0), saved.stderr
    assert (saved.stdout, found) == (clean.stdout, expected)


def test_broken_input_is_refused_by_name_and_leaves_no_file(call):
    name, inputs, run = call
    faults = []
    for item, data in inputs.items():
        for form, broken in broken_forms(item, data).items():
            if name == "inspect-ark" and form in ("nan", "other rank"):
                continue
            result, made = run({item: broken})
            if result.status != 255 or made or f"ERROR ({name})" not in result.stderr or item not in result.stderr:
                faults.append(f"{item} {form}: status {result.status}, made {list(made)}, {result.stderr}")
    assert not faults, "\n".join(faults)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_odd_input_is_taken_whole_or_refused_cleanly(call):
    _, inputs, run = call
    faults = []
    for item, data in inputs.items():
        for form, odd in odd_forms(data).items():
            try:
                result, made = run({item: odd})
            except Exception as error:
                faults.append(f"{item} {form}: {error!r}")
                continue
            if result.status != 0 and (made or "ERROR" not in result.stderr):
                faults.append(f"{item} {form}: status {result.status}, made {list(made)}")
    assert not faults, "\n".join(faults)


def test_every_tool_has_a_call():
    assert set(CALLS) | TESTED_APART == set(registry.tools())


@pytest.mark.parametrize("name", registry.tools())
def test_help_has_an_example_that_parses(tool, name):
    text = tool(name, "--help").stdout
    assert f"Usage: {name} [options] <" in text
    assert " ".join(registry.load(name).__doc__.split()).startswith(text.splitlines()[0])
    words = shlex.split(re.search(r"^e\.g\.: +(.*)", text.replace("\\\n", ""), re.MULTILINE)[1])
    described = Tool(name)
    _, positionals = split_words(words[words.index(name) + 1 :], described.flags)
    assert len(described.share_out(positionals)) == len(described.positionals)


def test_no_help_imports_numpy(root):
    code = "import sys; from lidtools.cli import manuals; manuals.reference_page(); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=root).returncode == 0


def test_generated_files_are_current(root):
    assert sorted(os.listdir(root / "bin")) == sorted(manuals.commands()), "run `make generated`"
    assert (root / "docs/tools.md").read_text() == manuals.reference_page(), "run `make generated`"


@pytest.mark.parametrize("name", sorted(registry.KALDI_NAMES))
def test_a_namesake_has_every_option_of_kaldis_with_its_default(kaldi, name):
    text = kaldi(f"{name} --help").stderr
    theirs = re.findall(
        r'^  --([\w-]+) .*?\((?:bool|u?int|float|double|string), default = "?(.*?)"?\)$', text, re.M | re.S
    )
    assert len(theirs) >= 4
    flags = Tool(name).flags
    for option, default in theirs:
        flag = flags[option.replace("-", "_")]
        assert option == "help" or flag.default == pytest.approx(flag.parse(default)), option
