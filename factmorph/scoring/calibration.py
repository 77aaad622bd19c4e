"""Fitting an ensemble to a run's labels, and setting its alarm on held-out right answers."""

from collections import Counter

from factmorph.errors import InvalidInput
from factmorph.oracles import ensemble
from factmorph.records.calibrations import Calibration
from factmorph.records.evaluations import Estimate
from factmorph.records.runs import RunSettings
from factmorph.scoring.answers import AnswerSet
from factmorph.scoring.evaluation import SharedAnswers
from factmorph.stats import rate
from factmorph.stats.calibration import alarm_threshold, reliability, right_answers_needed


def calibration_of(
    answers: AnswerSet, settings: RunSettings, compared: SharedAnswers, false_alarm_rate: float
) -> Calibration:
    _check_enough(compared, false_alarm_rate)
    labels, held_out = compared.labels, compared.held_out(compared.columns)
    threshold = alarm_threshold(held_out[~labels], false_alarm_rate)
    detected = rate(
        (answer.family, bool(chance > threshold))
        for answer, chance in zip(compared.answers, held_out, strict=True)
        if answer.label == "hallucinated"
    )
    area = compared.auroc(held_out)
    assert detected and area
    forms = Counter(case.form for case, _ in answers.outcomes)
    return Calibration(
        settings=settings,
        dataset=answers.dataset,
        forms=[form for form, _ in forms.most_common()],
        hallucinated=detected.total,
        right=len(labels) - detected.total,
        threshold=threshold,
        false_alarm_rate=false_alarm_rate,
        detection_rate=Estimate(value=detected.value, low=detected.low, high=detected.high),
        auroc=area.estimate(),
        reliability=reliability(held_out, labels),
        recipes={method.name: method.recipe for method in compared.methods},
        ensemble=ensemble.fit(compared.columns, labels, compared.entities),
    )


def usable_instead(compared: SharedAnswers) -> str:
    """The advice when a method cannot be calibrated. It leaves out every such method at once."""
    usable = [m.name for m in compared.methods if m.recipe and m.recipe.scores_one_answer]
    if not usable:
        return "Choose another detector, which `factmorph detect` can add."
    return f"Calibrate the others: --detectors {','.join(usable)}"


def _check_enough(compared: SharedAnswers, false_alarm_rate: float) -> None:
    if not 0 < false_alarm_rate < 1:
        raise InvalidInput("The false-alarm rate is a share between 0 and 1, such as 0.05.")
    for name, why in compared.not_ranked.items():
        raise InvalidInput(f"{name} cannot be used. {why} {usable_instead(compared)}")
    right, more = int((~compared.labels).sum()), "Run a larger suite"
    if undecided := sum(answer.label == "undecided" for answer in compared.all_answers):
        more = f"Settle the {undecided:,} undecided with `factmorph judge RUN --judge SPEC`"
    if not compared.folds:
        raise InvalidInput(
            f"A fit needs right answers about {ensemble.FEWEST_ENTITIES} entities, and as many "
            f"hallucinated. There are {right:,} right and {len(compared.labels) - right:,} "
            f"hallucinated answers. {more}."
        )
    if right < (needed := right_answers_needed(false_alarm_rate)):
        raise InvalidInput(
            f"A false-alarm rate of {false_alarm_rate:g} takes {needed:,} right answers to set, "
            f"and there are {right:,}. {more}, or choose a higher rate."
        )
