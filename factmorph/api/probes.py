"""Making what the white-box detectors need: token counts, MIND's data, features and probes."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby, islice
from pathlib import Path

from factmorph.api.files import Paths, paths_of
from factmorph.batches import batched
from factmorph.detectors.whitebox import eubhd as token_counts
from factmorph.detectors.whitebox.artefacts import by_weights, write_tensors
from factmorph.detectors.whitebox.articles import read_articles
from factmorph.detectors.whitebox.examples import (
    STATEMENTS,
    Example,
    Subjects,
    case_examples,
    drawn,
    statement_example,
)
from factmorph.detectors.whitebox.features import METHODS, read_features, tabulate
from factmorph.detectors.whitebox.probe import train
from factmorph.detectors.whitebox.splicing import Splice, splice
from factmorph.detectors.whitebox.tagging import DEFAULT_SPACY_MODEL, Tagger
from factmorph.errors import InvalidInput, require_extra
from factmorph.files import StrPath, content_suffix, write_lines
from factmorph.harness import Model, open_model
from factmorph.harness.hf.tracing import trace, traceable
from factmorph.records.probes import FeatureInfo, MindData, ProbeInfo, ProbeMethod, TokenCounts
from factmorph.runs.folder import files_of, load_run
from factmorph.runs.progress import Progress
from factmorph.runs.prompts import request_for, settings_for
from factmorph.settings.asking import ModelOptions, Prompting
from factmorph.settings.papers import Splicing, Training
from factmorph.suites import read_suite
from factmorph.suites.layouts import DROWZEE_TEMPORAL, Questions
from factmorph.tables import read_table
from factmorph.terminal import printable

_ARTICLES_AT_ONCE = 128


def count_tokens(
    corpus: Paths,
    *,
    model: str,
    output: StrPath,
    limit: int | None = None,
    encoding: str = "utf-8",
) -> TokenCounts:
    """Write EUBHD's token statistics of the first `limit` documents. It loads no weights."""
    paths = _inputs(corpus, output, limit)
    articles = (article for path in paths for article in read_articles(path, encoding=encoding))
    with closing(open_model(model)) as opened:
        texts = (" ".join(article.sentences) for article in islice(articles, limit))
        counts = token_counts.count_tokens(traceable(opened), texts)
    write_lines(Path(output), [counts.model_dump_json()])
    return counts


def make_mind_data(
    articles: Paths,
    *,
    model: str,
    output: StrPath,
    options: ModelOptions | None = None,
    splicing: Splicing | None = None,
    avoid: StrPath | None = None,
    limit: int | None = None,
    spacy_model: str = DEFAULT_SPACY_MODEL,
    encoding: str = "utf-8",
    progress: bool = False,
) -> MindData:
    """Write true openings of articles, and false ones in which `model` filled in an entity.

    It takes the first `limit` articles that name no subject of the suite `avoid`.
    """
    paths, avoided = _inputs(articles, output, limit, avoid), _subjects(avoid, encoding)
    if content_suffix(Path(output)) != ".jsonl":
        raise InvalidInput(f"{output} would hold JSON Lines. End its name with .jsonl.")
    read = (each for path in paths for each in read_articles(path, encoding=encoding, titled=True))
    allowed = (each for each in read if not avoided.named_in(each.title))
    chosen, splices = list(islice(allowed, limit)), []
    with closing(open_model(model, options)) as opened:
        local, tagger = traceable(opened), Tagger(spacy_model)
        with Progress(progress).counting("Articles", len(chosen)) as advance:
            for some in batched(chosen, _ARTICLES_AT_ONCE):
                splices += splice(local, tagger, some, splicing or Splicing())
                for _ in some:
                    advance()
    if not splices:
        raise InvalidInput(
            f"The model filled in no entity wrongly in {len(chosen):,} articles. Give more."
        )
    rows = list(_mind_rows(splices))
    write_lines(Path(output), (json.dumps(row, ensure_ascii=False) for row in rows))
    return MindData(articles=len(chosen), originals=len(rows) - len(splices), spliced=len(splices))


def extract_features(
    sources: Paths,
    *,
    model: str,
    output: StrPath,
    options: ModelOptions | None = None,
    layer: int = -1,
    avoid: StrPath | None = None,
    limit: int | None = None,
    seed: int = 0,
    encoding: str = "utf-8",
    progress: bool = False,
) -> FeatureInfo:
    """Write the hidden states of true and false answers, for both SAPLMA and MIND.

    A source is a run folder, a suite, or a table of statements such as `make_mind_data` writes.
    Examples about a subject of the suite `avoid` are left out, and `limit` draws from the rest.
    """
    paths, avoided = _inputs(sources, output, limit, avoid), _subjects(avoid, encoding)
    left_out: Counter[str] = Counter()
    with closing(open_model(model, options)) as opened:
        local = traceable(opened)
        layers = local.config.get_text_config().num_hidden_layers
        if not -layers - 1 <= layer <= layers:
            raise InvalidInput(f"{model} has no layer {layer}. Give 0 to {layers}, or -1.")
        found = [each for path in paths for each in _examples(path, local, encoding, left_out)]
        examples = [example for example in found if example not in avoided]
        left_out["it is about a subject to avoid"] = len(found) - len(examples)
        if not examples:
            raise InvalidInput(f"No example is left: {left_out.most_common(1)[0][0]}. Give others.")
        examples = drawn(examples, limit, seed) if limit else examples
        traces = trace(local, [(example.request, example.reply) for example in examples])
        shown = Progress(progress).over(traces, "Examples", len(examples))
        arrays, failed = tabulate(examples, shown, layer)
        info = FeatureInfo(
            model=by_weights(local),
            layer=layer % (layers + 1),
            sources=tuple(printable(path.resolve().name) for path in paths),
            true=int((~arrays["false"]).sum()),
            false=int(arrays["false"].sum()),
            left_out=left_out + failed,
        )
    write_tensors(Path(output), info, arrays)
    return info


def train_probe(
    method: ProbeMethod,
    features: Paths,
    *,
    output: StrPath,
    validation: StrPath | None = None,
    training: Training | None = None,
) -> ProbeInfo:
    """Fit SAPLMA's probe or MIND's classifier to files that `extract_features` wrote.

    The best epoch is chosen on the file `validation`, or else on entities held out at random.
    """
    if method not in METHODS:
        raise InvalidInput(f"{method!r} has no probe to train. Give saplma or mind.")
    require_extra("local", "torch", "safetensors", needed_for="Training a probe")
    given = read_features(_inputs(features, output), method)
    held = read_features(_inputs(validation, output), method, given) if validation else None
    probe = train(method, given, held, training or Training())
    write_tensors(Path(output), probe.info, probe.arrays)
    return probe.info


def _inputs(
    given: Paths, output: StrPath, limit: int | None = None, avoid: StrPath | None = None
) -> list[Path]:
    """Check all that can be checked before the slow part."""
    paths = paths_of(given, limit)
    read = [*paths, *(file for path in paths for file in files_of(path))]
    read += [Path(avoid)] if avoid else []
    if Path(output).resolve() in (path.resolve() for path in read):
        raise InvalidInput(f"{output} is also an input. Name another file to write.")
    if Path(output).is_dir():
        raise InvalidInput(f"{output} is a folder. Name a file to write.")
    return paths


def _subjects(suite: StrPath | None, encoding: str) -> Subjects:
    return Subjects(() if suite is None else read_suite(Path(suite), encoding=encoding))


def _examples(path: Path, model: Model, encoding: str, left_out: Counter[str]) -> Iterator[Example]:
    if path.is_dir():
        run = load_run(path)
        for case, result in run.outcomes():
            if result.verdict in ("correct", "hallucinated"):
                request, false = request_for(case, run.info.settings), result.verdict != "correct"
                yield Example.of_case(case, request, result.as_reply(), false=false)
            else:
                left_out[f"its verdict is {result.verdict}"] += 1
        return
    first = next(read_table(path, [STATEMENTS, DROWZEE_TEMPORAL, Questions()], encoding=encoding))
    if first.header.layout == STATEMENTS:
        yield from map(statement_example, read_table(path, [STATEMENTS], encoding=encoding))
        return
    settings = settings_for(Prompting(), model.info)
    for case in read_suite(path, encoding=encoding):
        pair = case_examples(case, request_for(case, settings))
        left_out["it is an open case with no answer proved wrong"] += not pair
        yield from pair


def _mind_rows(splices: Iterable[Splice]) -> Iterator[dict[str, object]]:
    for (title, original), group in groupby(splices, lambda each: (each.title, each.original)):
        yield {"title": title, "statement": original, "label": 1}
        for each in group:
            change = {"replaced": each.entity.strip(), "invented": each.invented.strip()}
            yield {"title": title, "statement": each.text, "label": 0, **change}
