"""Train a speaker verifier on a folder for each speaker, or on a data directory with utt2spk.

The layout is DATA/SPEAKER/SESSION/FILE, or DATA/SPEAKER/FILE if each file is a session. These speakers teach the model
how voices vary: enroll adds those to be verified. It ends by printing its error on speakers held out of the back end.
MODEL is a new folder, or an earlier model to replace.

e.g.: train-sid recordings my-model
"""

from lidtools.systems.options import SpeakerOptions


def run(options: SpeakerOptions, data: str, model: str) -> None:
    from lidtools.systems.folder import saving
    from lidtools.systems.speaker import SpeakerModel
    from lidtools.systems.train_speaker import train_sid

    with saving(model, SpeakerModel.KIND) as save:
        save(trained := train_sid(data, options))
    summary = trained.summary
    print(f"Cross-validated over {summary.speakers} speakers, one recording against one from another session:")
    claims = f"{summary.targets} true and {summary.nontargets} false claims"
    print(f"EER {summary.eer:.1%}, Cllr {summary.cllr:.2f}, on {claims}")
