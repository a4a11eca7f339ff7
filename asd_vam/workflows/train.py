"""`train`: a study goes in, and a validated model and its card come out."""

from pathlib import Path
from typing import Unpack

from asd_vam.clinic.clinic_file import read_clinic
from asd_vam.core.earlier import keeping_earlier
from asd_vam.core.errors import InputError
from asd_vam.core.files import check_writable
from asd_vam.core.parallel import ALL_CORES
from asd_vam.model.file import load_model, save_model
from asd_vam.model.model import Model
from asd_vam.reports.card.model_card import write_model_card
from asd_vam.study.study import read_study
from asd_vam.training.choices import Choices, resolve
from asd_vam.training.experiment import prepare, require_identities
from asd_vam.training.train import train_model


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
        **choices: Any setting, such as `trees=100` or `learner="svm"`. See `asd_vam.Choices`.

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
    model = train_model(prepare(described, settings, learner, where=where, jobs=jobs), jobs)
    save_model(model, out)
    saved = load_model(out)
    write_model_card(saved, card, printing.language, printing.paper)
    return saved
