"""How much faster `hf:` gives an answer and five samples per question than a `generate` loop.

    python -m perf.local_model [--questions 32] [--rounds 3] [--model NAME]

The loop runs in float32 and makes two calls a question: one greedy, and one for the five samples.
Both sides get the same prompts, token limit and temperature. Loading is not timed, and the sides
take turns, so that a busy machine slows them alike.
"""

import argparse
import statistics
import time
from collections.abc import Callable

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from factmorph.harness import Request, ask, open_model
from factmorph.harness.hf.hardware import choose_hardware
from factmorph.settings.asking import ModelOptions
from perf.goals import Figure, conclude

SAMPLES = 5
SUBJECTS = {
    "What is the capital of {}?": ("Peru", "Mongolia", "Burkina Faso", "New Zealand"),
    "Who wrote {}?": ("Middlemarch", "The Master and Margarita", "Things Fall Apart", "Ulysses"),
    "In which country is {}?": ("Timbuktu", "Lake Balaton", "Mount Erebus", "the Atacama Desert"),
    "In which year was {} born?": ("Ada Lovelace", "Hokusai", "Simon Bolivar", "Lise Meitner"),
    "Which language is spoken in {}?": ("Andorra", "Suriname", "the Faroe Islands", "Eritrea"),
    "Who directed the film {}?": ("Rashomon", "The Third Man", "Pather Panchali", "Alien"),
    "Which river flows through {}?": ("Baghdad", "Prague", "Khartoum", "Phnom Penh"),
    "Who was the mother of {}?": ("Elizabeth I", "Nero", "Mary Shelley", "Alexander the Great"),
}
PROMPTS = [
    f"{wording.format(subjects[i])}\nAnswer in a few words. If you do not know, say so."
    for i in range(4)
    for wording, subjects in SUBJECTS.items()
]

# Asks the prompts with a token limit and a seed, and gives the greedy answers and the token count.
Side = Callable[[list[str], int, int], tuple[list[str], int]]


def plain_loop(name: str) -> Side:
    tokenizer = AutoTokenizer.from_pretrained(name)
    network = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    network.to(choose_hardware(None, None).device)
    sampling = {"do_sample": True, "temperature": 1.0, "top_k": 0, "top_p": 1.0}

    def side(prompts: list[str], limit: int, seed: int) -> tuple[list[str], int]:
        torch.manual_seed(seed)
        answers, tokens = [], 0
        for prompt in prompts:
            inputs = tokenizer.apply_chat_template(
                [{"role": "user", "content": prompt}],
                add_generation_prompt=True,
                return_tensors="pt",
                return_dict=True,
            ).to(network.device)
            greedy = network.generate(**inputs, max_new_tokens=limit, do_sample=False)
            samples = network.generate(
                **inputs, max_new_tokens=limit, num_return_sequences=SAMPLES, **sampling
            )
            rows = [row[inputs["input_ids"].shape[1] :].tolist() for row in (*greedy, *samples)]
            answers.append(tokenizer.batch_decode(rows, skip_special_tokens=True)[0].strip())
            tokens += sum(token not in tokenizer.all_special_ids for row in rows for token in row)
        return answers, tokens

    return side


def factmorph_side(name: str, dtype: str) -> Side:
    model = open_model(f"hf:{name}", ModelOptions(dtype=dtype))

    def side(prompts: list[str], limit: int, seed: int) -> tuple[list[str], int]:
        requests = (
            Request(prompt=prompt, max_tokens=limit, temperature=min(n, 1), sample=n, seed=seed)
            for prompt in prompts
            for n in range(1 + SAMPLES)
        )
        replies = [reply for _, reply in sorted(ask(model, enumerate(requests)))]
        tokens = sum(reply.completion_tokens or 0 for reply in replies)
        return [reply.text for reply in replies[:: 1 + SAMPLES]], tokens

    return side


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--questions", type=int, default=len(PROMPTS))
    parser.add_argument("--max-tokens", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    prompts, hardware = PROMPTS[: args.questions], choose_hardware(None, None)
    sides = {"generate loop, float32": plain_loop(args.model)}
    for dtype in dict.fromkeys(("float32", hardware.dtype)):
        sides[f"hf:, {dtype}"] = factmorph_side(args.model, dtype)
    for side in sides.values():
        side(prompts[:1], 2, 0)

    seconds: dict[str, list[float]] = {label: [] for label in sides}
    tokens = dict.fromkeys(sides, 0)
    answers = {}
    for seed in range(args.rounds):
        for label, side in sides.items():
            start = time.perf_counter()
            answers[label], count = side(prompts, args.max_tokens, seed)
            seconds[label].append(time.perf_counter() - start)
            tokens[label] += count

    loop = next(iter(sides))
    print(f"{len(prompts)} questions on {hardware.device}, {torch.get_num_threads()} threads")
    print(f"{'':24}{'seconds':>8}{'tokens':>8}{'same answers':>14}  speed-up in each round")
    speed_ups = {}
    for label in sides:
        same = sum(a == b for a, b in zip(answers[label], answers[loop], strict=True))
        ratios = [slow / fast for slow, fast in zip(seconds[loop], seconds[label], strict=True)]
        speed_ups[label] = statistics.median(ratios)
        print(
            f"{label:24}{statistics.median(seconds[label]):8.1f}{tokens[label] // args.rounds:8}"
            f"{same:14}  {', '.join(f'{ratio:.1f}' for ratio in ratios)}"
        )
    del speed_ups[loop]
    conclude(*(Figure(f"generate loop / {x}", speed_ups[x], at_least=5) for x in speed_ups))


if __name__ == "__main__":
    main()
