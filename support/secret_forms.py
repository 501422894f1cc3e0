"""Made-up secrets, in the forms of secret-forms.txt."""

import base64
import gzip
import random
import re
import string
from pathlib import Path

from support.harness import write
from support.transcripts import claude, lines

_LINES = (Path(__file__).parent / "secret-forms.txt").read_text().splitlines()
FORMS = [line.replace("\\n", "\n") for line in _LINES if not line.startswith("#")]
_LETTERS_AND_DIGITS = string.ascii_letters + string.digits


def _made_up(kind, chance):
    def of(characters, length):
        return "".join(chance.choices(characters, k=length))

    return {
        "P": of(_LETTERS_AND_DIGITS, 3) + of("!#%*+^(", 1) + of(_LETTERS_AND_DIGITS, 8),
        "W": of(_LETTERS_AND_DIGITS, 12),
        "L": "".join(of("bdfgklmnprstvz", 1) + of("aeiou", 1) for _ in range(6)),
        "T": of(_LETTERS_AND_DIGITS, 36),
        "H": of("0123456789abcdef", 32),
        "B": base64.b64encode(chance.randbytes(30)).decode(),
    }[kind]


def planted(seed, forms=FORMS):
    """Each form filled in, with its secret."""
    chance = random.Random(seed)
    for form in forms:
        slot = re.search(r"\{([PWLTHB])\}", form)
        secret = _made_up(slot[1], chance)
        yield form.replace(slot[0], secret), secret


def on_disk(folder, secrets):
    """Those that some file below `folder` holds, packed or not. The keyword index has them in lower case."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    contents = [(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()) for path in files]
    whole = b"\n".join(contents).lower()
    return [secret for secret in secrets if secret.lower().encode() in whole]


def plant(cortex, folder, seed, forms=FORMS):
    """Brings each form into a daemon in three ways, with a secret of its own each time. Gives the forms that leaked."""
    client, ways = cortex.client, ("file", "prompt", "command")
    batches = {way: list(planted(f"{seed} {way}", forms)) for way in ways}
    for number, (text, _) in enumerate(batches["file"]):
        write(folder / "files" / f"{number}.txt", f"{text}\n")
    said = (claude("user", text, number) for number, (text, _) in enumerate(batches["prompt"]))
    write(folder / "files" / "talk.jsonl", lines(*said))
    client.mine(folder / "files")
    for number, (text, _) in enumerate(batches["command"]):
        where = {"conversation": str(number), "cwd": folder}
        client.observe(**where, command="make", outcome="failed", output=f"KeyError: 'setting{number}'")
        client.observe(**where, command=text)
        client.observe(**where, command="make")
    client.backup()
    cortex.stop()
    found = {way: on_disk(cortex.home, [secret for _, secret in batch]) for way, batch in batches.items()}
    return {way: [text for text, secret in batches[way] if secret in found[way]] for way in ways}
