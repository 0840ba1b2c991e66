"""Train one SVM per model against a background, and compact each linear one to a single vector.

Vectors may be dense or sparse. A background vector that has the key of one of a model's own is left out of that
model's negatives, so one table in both places trains each language against the rest.

e.g.: est-svm --spk2utt=spk2utt ark:background.ark ark:enroll.ark svms.mdl
"""

from dataclasses import dataclass

from lidtools.cli.arguments import OutputName
from lidtools.cli.enrolment import EnrolmentOptions
from lidtools.cli.vectors._svm import AnyVectorReader, stack_rows
from lidtools.io.log import ledger, warn
from lidtools.options import Options, option
from lidtools.vectors.backend_options import SvmOptions

BLAS_THREADS = True


@dataclass(frozen=True)
class KernelChoice(Options):
    l2_ubm: str = option(
        "", "Use the L2 kernel, on GMM supervectors from this UBM, not the linear one.", metavar="FILE"
    )


def run(
    options: SvmOptions,
    groups: EnrolmentOptions,
    choice: KernelChoice,
    background: AnyVectorReader,
    enrolment: AnyVectorReader,
    svms: OutputName,
) -> None:
    from lidtools.io.gmm import read_gmm
    from lidtools.io.models import write_model
    from lidtools.io.text import read_lists
    from lidtools.vectors.svm import L2Kernel, train_svms

    kernel = L2Kernel.of(read_gmm(choice.l2_ubm)) if choice.l2_ubm else None
    (negative_keys, negatives), (keys, positives) = stack_rows(background), stack_rows(enrolment)
    negative_row, row = ({key: index for index, key in enumerate(names)} for names in (negative_keys, keys))
    models, excluded = {}, {}
    for name, members in (read_lists(groups.spk2utt) if groups.spk2utt else {key: [key] for key in keys}).items():
        for key in members:
            if key not in row:
                ledger.skip(f"key {key}, of {name}, is not among the enrolment vectors")
        if rows := [row[key] for key in members if key in row]:
            models[name], excluded[name] = rows, [negative_row[key] for key in members if key in negative_row]
        else:
            warn(f"{name} is left out: it has no enrolment vector")
    write_model(svms, train_svms(negatives, positives, models, options, kernel, excluded))
