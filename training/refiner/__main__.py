"""Trains the network of `foveal/neural`, and writes trained.ts. Run again with the same folder, it resumes."""

import argparse
import math
import time
from collections.abc import Iterator
from pathlib import Path

import torch

from .batches import Batches
from .export import write_module
from .photos import load_photos
from .product import Product, Request, describe
from .trainer import Batch, Trainer

RANGES = (32, 64, 112)
WARM_UP_ROUNDS = 60
FLOAT_SHARE = 0.92
REPORT_EVERY = 500

# These rounds are timed for --seconds. A quantised one takes longer, and so does the ending.
TIMED = range(10, 110)
USABLE_SHARE = 0.95

# Training's rounds count up from 0, and never reach these.
SCORING_ROUNDS = 10**9
CALIBRATION_ROUNDS = 2 * 10**9


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m refiner", description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of pairs with ground truth")
    parser.add_argument("out", type=Path, help="the folder for the product's description, checkpoints and the result")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=6399, help=f"each is {len(RANGES)} steps")
    parser.add_argument("--seconds", type=float, help="sets the rounds instead, from the speed of the first few")
    parser.add_argument("--rate", type=float, default=2e-3)
    parser.add_argument("--size", type=int, nargs=2, default=(352, 256), help="a crop's sides, multiples of 32")
    parser.add_argument("--batch", type=int, default=12, help=f"a multiple of {len(RANGES)}")
    parser.add_argument(
        "--scored", type=int, default=4, help="rounds that are scored, and that set the integers' steps"
    )
    parser.add_argument("--device", type=torch.device, default="cuda")
    parser.add_argument("--capability", type=int, default=90, help="the GPU's compute capability, times ten")
    arguments = parser.parse_args()
    if any(side % 32 for side in arguments.size) or arguments.batch % len(RANGES):
        parser.error(f"--size takes multiples of 32, and --batch a multiple of {len(RANGES)}")
    return arguments


def main() -> None:
    arguments, started = parse_arguments(), time.monotonic()
    out, device, rounds = arguments.out, arguments.device, arguments.rounds
    out.mkdir(parents=True, exist_ok=True)
    request = Request(arguments.size[0], arguments.size[1], arguments.batch, RANGES, arguments.capability)
    description = describe(request, out / "product.json")
    product = Product(request, description, device)
    batches = Batches(request, product, load_photos(arguments.photos), arguments.seed, device)
    torch.backends.cudnn.benchmark = True
    torch.manual_seed(arguments.seed)
    trainer = Trainer(description["network"], device)
    network, checkpoint, first = trainer.network, out / "checkpoint.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device)
        network.load_state_dict(saved["network"])
        trainer.optimiser.restore(saved["optimiser"])
        first, network.is_quantised = saved["done"], saved["is_quantised"]
        rounds = saved["rounds"] if arguments.seconds else rounds

    def held_out(start: int) -> Iterator[Batch]:
        for number in range(start, start + arguments.scored):
            yield from batches.round(number)

    def elapsed() -> float:
        if device.type == "cuda":
            torch.cuda.synchronize()
        return time.monotonic() - started

    def report(text: str) -> None:
        print(f"{elapsed():5.1f} s  {text}", flush=True)

    report(f"the examples equal the product's; starting at round {first}")
    number, reported, timing_began = first, first, 0.0
    while number < rounds:
        if number >= int(FLOAT_SHARE * rounds) and not network.is_quantised:
            report(f"in floats: {trainer.score(held_out(SCORING_ROUNDS))}")
            trainer.quantise(held_out(CALIBRATION_ROUNDS))
            report(f"quantised: {trainer.score(held_out(SCORING_ROUNDS))}")
        rate = arguments.rate * min((number + 1) / WARM_UP_ROUNDS, 1, 1.25 * (1 - number / rounds))
        for batch in batches.round(number):
            trainer.step(batch, rate)
        number += 1

        if number == TIMED.start:
            timing_began = elapsed()
        elif number == TIMED.stop and arguments.seconds:
            pace = (elapsed() - timing_began) / len(TIMED)
            rounds = number + int(USABLE_SHARE * (arguments.seconds - elapsed()) / pace)
            report(f"this run is that of --rounds {rounds}")
        if number % REPORT_EVERY == 0 or number >= rounds:
            loss = trainer.take_loss() / ((number - reported) * batches.in_round)
            report(f"round {number}: loss {loss:.4f}")
            if not math.isfinite(loss):
                raise SystemExit("the loss is not finite; the last checkpoint is kept")
            state = {"network": network.state_dict(), "optimiser": trainer.optimiser.state()}
            progress = {"done": number, "rounds": rounds, "is_quantised": network.is_quantised}
            torch.save(state | progress, out / "checkpoint.new")
            (out / "checkpoint.new").replace(checkpoint)
            reported = number
    write_module(network, out / "trained.ts")
    report(f"in integers: {trainer.score(held_out(SCORING_ROUNDS))}")


main()
