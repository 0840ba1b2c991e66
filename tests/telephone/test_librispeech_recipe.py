"""egs/librispeech with its two-wire condition, on a miniature tree in the corpus's layout."""

import csv

import soundfile

READERS = {"dev-clean": range(100, 112), "train-clean-100": range(200, 208), "test-clean": range(4)}


def write_corpus(folder, voice):
    readers, chapters = [], []
    for subset, numbers in READERS.items():
        for reader in numbers:
            readers.append(f"{reader} | {'FM'[reader % 2]} | {subset} | 1 | A Name\n")
            for chapter in (f"{reader}1", f"{reader}2"):
                chapters.append(f"{chapter} | {reader} | 1 | {subset} | 1 | {chapter} | A Title | A Project\n")
                (place := folder / subset / str(reader) / chapter).mkdir(parents=True)
                for index in range(2 if subset == "test-clean" else 1):
                    samples = voice(reader, 10, seed=10 * int(chapter) + index) / 32768
                    soundfile.write(place / f"{reader}-{chapter}-{index}.flac", samples, 8000)
    (folder / "SPEAKERS.TXT").write_text("; comment\n" + "".join(readers))
    (folder / "CHAPTERS.TXT").write_text("; comment\n" + "".join(chapters))


def eers(path):
    with path.open() as table:
        return {row["condition"]: float(row["eer"]) for row in csv.DictReader(table, delimiter="\t")}


def test_readers_are_found_alone_and_in_summed_calls(shell, root, tmp_path, voice):
    write_corpus(tmp_path / "corpora/LibriSpeech", voice)
    options = "--work exp --nj 1 --num-gauss 32 --systems gmm-ubm --variants false --ranks '' --copies false"
    shell(f"{root}/egs/librispeech/run.sh --corpora corpora {options}")
    assert eers(tmp_path / "exp/results.tsv") == {"trials_15s": 0, "crossbook_15s": 0}
    # Each of 8 models meets two tests of its reader's other chapter, and four of the other reader of its gender.
    labels = [line.split()[2] for line in (tmp_path / "exp/trials/trials_15s").read_text().splitlines()]
    assert (labels.count("target"), labels.count("nontarget")) == (16, 32)

    shell(f"{root}/egs/librispeech/local/two_wire.sh --enrolment 15s {options}")
    found = eers(tmp_path / "exp/two_wire/results.tsv")
    assert found.keys() == {f"trials_{kind}" for kind in ("unsummed", "summed", "diarized", "purified")}
    assert found["trials_unsummed"] == 0 and found["trials_purified"] < found["trials_summed"]
