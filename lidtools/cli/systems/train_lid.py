"""Train a language identifier on a folder for each language, or on a data directory with utt2lang.

The layout is DATA/LANGUAGE/FILE or, better, DATA/LANGUAGE/SPEAKER/FILE. Sizes follow the amount of speech. It ends by
printing its error on sessions held out of training. MODEL is a new folder, or an earlier model to replace.

e.g.: train-lid recordings my-model
"""

from lidtools.systems.options import LanguageOptions


def run(options: LanguageOptions, data: str, model: str) -> None:
    from lidtools.systems.folder import saving
    from lidtools.systems.language import LanguageModel
    from lidtools.systems.train_language import train_lid

    with saving(model, LanguageModel.KIND) as save:
        save(trained := train_lid(data, options))
    print(f"Cross-validated over {sum(trained.summary.sessions)} sessions, in {options.discriminant.folds} folds:")
    print("tests       count  speech   error     EER    Cavg  answers given with 80 % or more")
    for row in trained.summary.held_out:
        sure = f"{row.confident:.0%} of all"
        if row.confident_claim is not None:
            sure += f": {row.confident_claim:.1%} claimed, {row.confident_right:.1%} right"
        rates = "".join(f"{rate:8.1%}" for rate in (row.error, row.eer, row.cavg))
        print(f"{row.tests:10}{row.count:7}{row.seconds:6.1f} s{rates}  {sure}")
