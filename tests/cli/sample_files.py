"""The small inputs that every_tool.txt starts from, and the ways in which a file gets spoiled."""

import io
import pickle

import kaldiio
import numpy as np
import soundfile

SPEAKERS = [f"s{index}" for index in range(4)]
UTTERANCES = {f"{speaker}u{index}": speaker for speaker in SPEAKERS for index in range(4)}


def make_samples(folder):
    rng = np.random.default_rng(0)
    voices = {speaker: rng.normal(size=3) for speaker in SPEAKERS}
    feats = {key: (rng.normal(size=(60, 3)) + voices[who]).astype("f4") for key, who in UTTERANCES.items()}
    (folder / "feats.ark").write_bytes(ark(feats.items()))
    time = np.arange(16000) / 8000
    for name, pitch in (("a", 120), ("b", 200)):
        buzz = np.sign(np.sin(2 * np.pi * pitch * time)) * np.sin(2 * np.pi * 2 * time).clip(0) / 4
        soundfile.write(folder / f"{name}.wav", buzz + rng.normal(size=len(time)) / 1000, 8000)

    cohort, impostors = [f"c{index}" for index in range(6)], [f"i{index}" for index in range(8)]
    lists = {
        "wav.scp": ["a a.wav", "b b.wav"],
        "one.scp": ["a a.wav"],
        "audio.list": ["a en x a.wav", "b fr y b.wav"],
        "segments": ["a1 a 0 1", "b1 b 0.5 -1"],
        "utt2spk": [f"{key} {who}" for key, who in UTTERANCES.items()],
        "spk2utt": [" ".join([who, *(key for key in UTTERANCES if key.startswith(who))]) for who in SPEAKERS],
        "trials": [f"{m} {key} {'non' * (m != who)}target" for m in SPEAKERS for key, who in UTTERANCES.items()],
        "ctm": [f"{key} 1 {n / 10} {rng.uniform(0.05, 0.1):.2f} {'AB'[n % 2]}" for key in UTTERANCES for n in range(6)],
        "classes": ["first A", "second B"],
        "call2side": ["k0 s0u0 s1u0", "k1 s0u1 s2u0"],
        "model2call": ["s0 k0 k1"],
        "sre.ndx": ["s0 f s0u0 a", "s1 m s2u1 a"],
        "call.trials": ["s0 k0 target", "s3 k1 nontarget"],
        "channels": [f"{key} h{index % 2}" for index, key in enumerate([*UTTERANCES, *impostors])],
        "points": ["x 1 5", "x 2 4"],
    }
    grids = {"cohort": (cohort, UTTERANCES), "impostor": (SPEAKERS, impostors), "cohort_impostor": (cohort, impostors)}
    for name, (models, tests) in grids.items():
        lists[f"{name}.scores"] = [f"{model} {test} {rng.normal():.4f}" for model in models for test in tests]
    for name, lines in lists.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines))


def ark(entries):
    stream = io.BytesIO()
    for key, value in entries:
        kaldiio.save_ark(stream, {key: np.asarray(value, "f4")})
    return stream.getvalue()


def is_text(data):
    return b"\0" not in data


def as_saved_on_windows(data):
    return b"\xef\xbb\xbf" + data.strip().replace(b" ", b"\t").replace(b"\n", b" \r\n\r\n")


def is_array_table(data):
    return data.partition(b" ")[2][:4] in (b"\0BFM", b"\0BFV") and not data.startswith(b"lidtools:")


def broken_forms(name, data):
    """Name each change that a tool must refuse. None is a missing file."""
    forms = {"missing": None, "garbage": np.random.default_rng(0).bytes(300)}
    if not is_text(data):
        forms["truncated"] = data[: len(data) * 2 // 3 - 3]
    if name.endswith(".scores"):
        forms["nan"] = data.replace(data.split()[2], b"nan", 1)
        forms["duplicate"] = data + data.splitlines(keepends=True)[0]
    if is_array_table(data):
        first, *rest = kaldiio.load_ark(io.BytesIO(data))
        forms["duplicate"] = ark([first, *rest, first])
        forms["pickle"] = first[0].encode() + b" PKL" + pickle.dumps(first[1])
        forms["oversized"] = first[0].encode() + b" \0BFM " + b"\4\xff\xff\xff\x7f" * 2
        forms["nan"] = ark([(first[0], first[1] * np.nan), *rest])
        forms["other rank"] = ark(
            (key, value[0] if value.ndim > 1 else [value, value]) for key, value in [first, *rest]
        )
    return forms


def odd_forms(data):
    """Name each change that a tool may take or refuse, but not crash on."""
    forms = {"empty": b""}
    if is_text(data):
        lines = data.splitlines(keepends=True)
        forms |= {"one line": lines[0], "short line": lines[0].split()[0] + b"\n" + b"".join(lines[1:])}
    elif is_array_table(data):
        table = list(kaldiio.load_ark(io.BytesIO(data)))
        changes = {
            "narrower": lambda value: value[..., :-1],
            "one row": lambda value: value[:1],
            "no rows": lambda value: np.zeros((0,) * value.ndim),
            "zero": lambda value: value * 0,
            "huge": lambda value: value * 1e30,
        }
        for name, change in changes.items():
            forms[f"all {name}"] = ark((key, change(value)) for key, value in table)
            forms[f"second {name}"] = ark(
                (key, change(value) if n == 1 else value) for n, (key, value) in enumerate(table)
            )
        forms |= {"one entry": ark(table[:1]), "other keys": ark((f"x{key}", value) for key, value in table)}
    return forms
