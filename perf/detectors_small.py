"""Every detector on SmolLM2-135M's answers to 320 open cases. The same command resumes.

python -m perf.detectors_small [--data ../shared/data] [--work perf/.work/detectors_small]
"""

from pathlib import Path

from perf.steps import Steps, folders, take_steps

MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
VERIFIER = "hf:HuggingFaceTB/SmolLM2-360M-Instruct"
REWORDING = "--helper hf:google/flan-t5-base --helper-max-tokens 40 --checker nli"

# Small models follow few instructions, so each job has the smallest helper that could do it.
GROUPS = {
    "lnpp,lnpe,sequence_probability,min_token_probability,ptrue,semantic_entropy,seu,sindex,"
    "cocoa,nli,ngram,bertscore,eubhd,saplma,mind": "--eubhd-idf idf.json "
    "--saplma-probe saplma.safetensors --mind-classifier mind.safetensors",
    "prompt": "--helper hf:google/flan-t5-base",
    "mqag": "--helper hf:google/flan-t5-small --helper-max-tokens 24 --mqag-questions 2",
    "sc2,metamorphic": "--checker nli --sc2-samples 3 --ask-families",
    "sac3_q": REWORDING,
    "sac3_m,sac3_qm,sac3_all": f"{REWORDING} --verifier {VERIFIER}",
}
GENERATE = "generate --facts facts.db --form open"
RUN = f"--model {MODEL} --max-tokens 30"


def answering_steps(cases: object = 320) -> Steps:
    return {
        "test.jsonl": f"{GENERATE} -n {cases} --seed 0 -o test.jsonl",
        "test/summary.json": f"run test.jsonl {RUN} -o test",
    }


def steps(data: Path) -> Steps:
    facts = (data / "wikidata/facts.tsv.gz", "--entities", data / "wikidata/entities.tsv.gz")
    commands = {
        **answering_steps(),
        "train.jsonl": f"{GENERATE} -n 1500 --seed 1 --avoid test.jsonl -o train.jsonl",
        "train/summary.json": f"run train.jsonl {RUN} -o train",
        "train.features": f"probes features train --model {MODEL} --avoid test.jsonl "
        "-o train.features",
        "saplma.safetensors": "probes train saplma train.features -o saplma.safetensors",
        "mind.safetensors": "probes train mind train.features -o mind.safetensors",
    } | {
        f"test/scores/{names.split(',')[-1]}.json": f"detect test --detectors {names} {flags}"
        for names, flags in GROUPS.items()
    }
    openings = data / "mind/wiki_train.json.gz"
    return {
        "facts.db": ["facts", "import", *facts, "-o", "facts.db"],
        "idf.json": ["probes", "idf", openings, "--model", MODEL, "-o", "idf.json"],
        **commands,
    }


if __name__ == "__main__":
    data, work = folders(__doc__, "detectors_small")
    take_steps(steps(data), work, then="evaluate test --html detectors.html --csv detectors.csv")
