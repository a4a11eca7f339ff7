"""`train`: a study goes in, and a validated model and its card come out."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from asd_vam.clinic.clinic_file import read_clinic
from asd_vam.core.earlier import keeping_earlier, set_aside
from asd_vam.core.errors import InputError
from asd_vam.core.files import check_writable, file_sha256, replacing
from asd_vam.core.parallel import ALL_CORES
from asd_vam.model.file import load_model, save_model
from asd_vam.model.model import Model
from asd_vam.reports.card.model_card import write_model_card
from asd_vam.study.cohort import enrol
from asd_vam.study.study import read_study
from asd_vam.training.choices import Choices, resolve
from asd_vam.training.experiment import prepare, require_identities
from asd_vam.validation.validated_model import validated_model


@keeping_earlier()
def train(
    study: Path | str,
    out: Path | str,
    *,
    where: str | None = None,
    jobs: int = ALL_CORES,
    language: str | None = None,
    paper: str | None = None,
    **choices: Unpack[Choices],
) -> Model:
    """Fit a model, validate it over people, and write it with its card. Returns the model as saved.

    Args:
        study: A study.yaml, or its folder.
        out: The model's file, ending in .vam. Its card goes beside it, as a PDF.
        where: Keeps the people who meet a condition on the participants table, such as "age_years >= 4".
        jobs: Cores to use; -1 for all. It never changes a result.
        language: Of the card: `en` (the default) or `pt-BR`.
        paper: Of the card: `A4` (the default) or `Letter`.
        **choices: Any setting, such as `trees=100`. `norms=True` makes norms from the reference group alone.
            See `asd_vam.Choices`.

    Example:
        >>> model = asd_vam.train("demo", "model.vam", target_sensitivity=0.9)
        >>> print(model.info.validation.auc)
    """
    out = Path(out)
    if out.suffix.lower() != ".vam" or out.is_dir():
        raise InputError(f"{out}: a model is a file whose name ends in .vam. Give one such as model.vam.")
    if (card := out.with_suffix(".pdf")).exists() and not out.exists():
        raise InputError(f"{card} exists, and the model's card would replace it. Move it, or choose another name.")
    printing = read_clinic(None, language=language, paper=paper)
    settings, learner = resolve(**choices)
    described = read_study(study)
    require_identities(described)
    check_writable(out.parent)
    participants = enrol(described).checked()
    if settings.norms:
        # The file then holds nothing of anyone else.
        participants = tuple(row for row in participants if row.group == described.groups.reference) or participants
    model = validated_model(
        prepare(described, settings, learner, where=where, jobs=jobs, participants=participants), jobs
    )
    # Both are finished before either is put in place, and the old card goes first, so no kill can mismatch them.
    with replacing(card) as card_draft, replacing(out) as model_draft:
        save_model(model, model_draft)
        saved = replace(load_model(model_draft), file_name=out.name)
        write_model_card(saved, card_draft, printing.language, printing.paper)
        if not out.is_file() or file_sha256(out) != saved.file_sha256:
            set_aside(card)
    return saved
