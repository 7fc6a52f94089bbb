"""Times greedy decoding with distilgpt2 in transformers and in the generate example, in turn. The texts must match.

Run it with bench/peers.sh torch. A time includes reading the prompt, but not loading or compiling. transformers
is warm and has its key-value cache; each run of the example is a new process. Above 1, weft is ahead.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import time
from functools import partial
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from harness import timing
from harness.report import digits, print_headings, print_row

SHORT = "Once upon a time, in a small village by the sea,"
LONG = "A compiler reads a program, checks it, improves it and writes machine code. " * 30 + "The hardest part is"


def run_peer(model: Any, tokenizer: Any, prompt: str, limit: int) -> tuple[str, timing.Times]:
    """The new text, and the seconds for each of its tokens."""
    start = time.perf_counter()
    tokens = tokenizer(prompt, return_tensors="pt")
    with torch.inference_mode():
        ids = model.generate(**tokens, max_new_tokens=limit, do_sample=False, pad_token_id=tokenizer.eos_token_id)
    added = ids[0, tokens.input_ids.shape[1] :]
    seconds = time.perf_counter() - start
    return tokenizer.decode(added, skip_special_tokens=True), timing.Times(seconds / len(added))


def run_weft(args: argparse.Namespace, prompt: str, want: str) -> timing.Times:
    flags = [f"-model={args.model}", f"-threads={args.threads}", f"-n={args.tokens}", "-json"]
    report = json.loads(subprocess.check_output([args.generate, *flags, prompt]))
    if report["texts"][0] != want:
        sys.exit(f"weft wrote {report['texts'][0]!r}, but transformers {want!r}")
    return timing.Times(report["seconds"] / report["tokens"])


def race(model: Any, tokenizer: Any, prompt: str, args: argparse.Namespace) -> timing.Round:
    peer = partial(run_peer, model, tokenizer, prompt, args.tokens)
    text, _ = peer()  # which also warms it up
    return timing.race(lambda: peer()[1], partial(run_weft, args, prompt, text), args.rounds)


def main() -> None:
    parser = timing.new_parser(__doc__, floor=1)
    parser.add_argument("--generate", type=timing.binary, required=True, help="the binary of the generate example")
    parser.add_argument("--model", default="distilbert/distilgpt2", help="a name or a folder")
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="for both sides")
    parser.add_argument("--tokens", type=int, default=128, help="how many to add to each prompt")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    model, tokenizer = AutoModelForCausalLM.from_pretrained(args.model), AutoTokenizer.from_pretrained(args.model)
    print_headings(["Tokens of prompt + new", "transformers tokens/s", "weft tokens/s", "Speed-up"])
    ratios = []
    for prompt in (SHORT, LONG):
        both = race(model, tokenizer, prompt, args)
        figures = 1 / both.peer.run, 1 / both.weft.run, both.ratio
        print_row([f"{len(tokenizer.encode(prompt))} + {args.tokens}", *map(digits, figures)])
        ratios.append(both.ratio)
    sys.exit(not timing.verdict(ratios, 0, args))


if __name__ == "__main__":
    main()
