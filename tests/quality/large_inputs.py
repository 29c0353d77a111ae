"""Asks qq about logs, tables, folders and documents that are made afresh, so that no model knows the answers.

usage: large_inputs.py MODEL [SEED]

It prints accuracy, tokens and cost for each kind. It exits with 1 if a kind has less than two thirds right.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

WORDS = "ledger harbour lantern meadow copper signal orchard anchor velvet thistle quarry beacon".split()


@dataclass
class Case:
    question: str
    answer: str


def made_up(dice: random.Random) -> str:
    return "".join(dice.choice("bdfgklmnprstvz") + dice.choice("aeiou") for _ in range(4))


def log(dice: random.Random, path: Path) -> list[Case]:
    lines = []
    failures: Counter[str] = Counter()
    addresses = [f"10.0.{dice.randrange(256)}.{dice.randrange(256)}" for _ in range(40)]
    for second in range(12_000):
        time = f"2026-03-01T{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}Z"
        if dice.random() < 0.1:
            address = dice.choice(addresses + addresses[:1] * 4)
            failures[address] += 1
            lines.append(f"{time} WARN login failed from {address}")
        else:
            lines.append(f"{time} INFO request {second} was served in {dice.randrange(90)} ms")
    service = made_up(dice)
    lines.insert(dice.randrange(3000, 9000), f"2026-03-01T01:30:00Z FATAL service {service} ran out of memory")
    path.write_text("\n".join(lines) + "\n")
    return [
        Case("Which service ran out of memory?", service),
        Case("How many logins failed?", str(sum(failures.values()))),
        Case("From which address did most logins fail?", failures.most_common(1)[0][0]),
    ]


def table(dice: random.Random, path: Path) -> list[Case]:
    regions = [made_up(dice) for _ in range(30)]
    rows = [(dice.choice(regions), dice.choice(WORDS), dice.randrange(1, 500)) for _ in range(8000)]
    path.write_text("region,product,units\n" + "".join(f"{a},{b},{c}\n" for a, b, c in rows))
    of_copper: Counter[str] = Counter()
    for region, product, units in rows:
        of_copper[region] += units if product == "copper" else 0
    return [
        Case("How many units of velvet were sold?", str(sum(row[2] for row in rows if row[1] == "velvet"))),
        Case("Which region sold the most units of copper?", of_copper.most_common(1)[0][0]),
        Case("How many rows have more than 450 units?", str(sum(row[2] > 450 for row in rows))),
    ]


def folder(dice: random.Random, path: Path) -> list[Case]:
    path.mkdir()
    for _ in range(120):
        names = (f"{dice.choice(WORDS)}_{made_up(dice)}" for _ in range(40))
        source = "".join(f"def {name}(value):\n    return value * {dice.randrange(9999)}\n\n\n" for name in names)
        (path / f"{made_up(dice)}.py").write_text(source)
    home, helper, tries, wait = made_up(dice), made_up(dice), dice.randrange(1000, 9999), dice.randrange(1000, 9999)
    (path / f"{home}.py").write_text(
        f"from limits import {helper.upper()}\n\n\ndef retry_failed_upload(upload):\n"
        f"    for _ in range({tries}):\n        upload.send()\n        sleep({helper.upper()})\n"
    )
    (path / "limits.py").write_text(f"{helper.upper()} = {wait}\n")
    return [
        Case("Which file retries failed uploads?", home),
        Case("How often is a failed upload tried?", str(tries)),
        Case("How many seconds does it sleep between two tries of an upload?", str(wait)),
    ]


def document(dice: random.Random, path: Path) -> list[Case]:
    def sentence() -> str:
        return f"The {dice.choice(WORDS)} shall be kept beside the {dice.choice(WORDS)}, as both parties agree."

    sections = [f"## Section {number}\n\n" + " ".join(sentence() for _ in range(12)) for number in range(1, 500)]
    days, fee, court = dice.randrange(1000, 9999), dice.randrange(1000, 9999), made_up(dice).title()
    for fact in [
        f"Either party may end this agreement with {days} days of notice.",
        f"A payment that comes late carries a fee of {fee} euros.",
        f"Disputes go before the court of {court}.",
    ]:
        sections[dice.randrange(50, 450)] += " " + fact
    path.write_text("# Agreement\n\n" + "\n\n".join(sections) + "\n")
    return [
        Case("What is the notice period, in days?", str(days)),
        Case("What does paying late cost?", str(fee)),
        Case("Where are disputes settled?", court),
    ]


KINDS: list[tuple[str, Callable[[random.Random, Path], list[Case]]]] = [
    ("app.log", log),
    ("sales.csv", table),
    ("src", folder),
    ("agreement.md", document),
]


def is_right(answer: str, wanted: str) -> bool:
    without_thousands = re.sub(r"(?<=\d),(?=\d{3})", "", answer)
    return re.search(rf"\b{re.escape(wanted)}\b", without_thousands, re.IGNORECASE) is not None


def main() -> int:
    model = sys.argv[1]
    dice = random.Random(sys.argv[2] if len(sys.argv) > 2 else None)
    has_failed = False
    with tempfile.TemporaryDirectory() as scratch:
        for name, make in KINDS:
            cases = make(dice, Path(scratch, name))
            right, tokens, cost = 0, 0, 0.0
            for case in cases:
                question = f"{case.question} Give the answer alone."
                command = ["qq", "--incognito", "--json", "-n", "--model", model, "-f", name, question]
                envelope = json.loads(subprocess.run(command, cwd=scratch, capture_output=True, check=False).stdout)
                # A model that never stops looking things up is wrong. Any other failure says nothing about it.
                if envelope.get("error_kind", "incomplete") != "incomplete":
                    print(envelope["error"], file=sys.stderr)
                    return 10
                usage = envelope.get("usage", {})
                right += is_right(envelope.get("answer", ""), case.answer)
                tokens += sum(count for key, count in usage.items() if key.endswith("_tokens"))
                cost += usage.get("cost_usd", 0)
            each = f"{tokens // len(cases)} tokens and ${cost / len(cases):.4f} a question"
            print(f"{make.__name__}: {right} of {len(cases)} right, {each}", flush=True)
            has_failed |= right * 3 < len(cases) * 2
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
