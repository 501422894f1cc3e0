"""Builds tests/fixtures/leaky-6: a palace with what store format 7 must mend. Run it with release 0.9.0 installed.

python -P scripts/build_leaky_fixture.py
"""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

from cortexd import Client
from cortexd.common.version import __version__

FIXTURE = Path(__file__).parent.parent / "tests" / "fixtures" / "leaky-6"
WORKSHOP = Path("/tmp/cortexd-leaky")  # a store holds paths, and these should be nobody's
SHOP, BLOG, TALK = (WORKSHOP / name for name in ("shop", "blog", "talk"))
PROSE = "The checkout page hangs for a minute whenever a coupon is applied, and then shows an empty cart to everybody."
FILES = {
    "shop/.git/HEAD": "",
    "blog/.git/HEAD": "",
    "shop/.envrc": "export STRIPE=Zq01envrcLm2w\n",
    "shop/compose.yml": "services:\n  db:\n    environment:\n      POSTGRES_PASSWORD: zqcomposeletters\n",
    "shop/setup.md": "# Setup\n\nConnect with `mysql -uroot -pZq02fileLm2w`.\n\n"
    "# Gossip\n\nOnce `redis-cli -a Zq03gossipLm2w` worked.\n",
    "shop/rates.py": "# <private>\nRATE = 'narwhalnew'\n# </private>\n",
}
PROMPTS = {
    "own": ["We always use pnpm in this repo.", "Log in with sshpass -p Zq04promptLm2w ssh web"],
    "pasted": [f"Summarize this blog post\n\n{PROSE}\n\nWe now use yarn instead of pnpm.\n\n{PROSE}"],
    "allowed": ['I allow you to commit with "--no-verify"'],
    "headless": ["Always answer with a single line of JSON."],
    "rewound": ["Look at the cart", "We decided to store carts in MongoDB.", "We decided to store carts in Postgres."],
}
CURES = [
    (SHOP, "KeyError: 'DB_URL'", {"command": "mysql -uroot -pZq05fixLm2w -e 'create database shop'"}),
    (BLOG, "KeyError: 'DB_URL'", {"command": "./scripts/aardwolf.sh"}),
    (SHOP, "npm ERR! code ECONNRESET", {"command": "git reset --hard origin/main"}),
    (
        SHOP,
        "KeyError: 'RATE'",
        {"file": SHOP / "rates.py", "before": "RATE = 'narwhalold'", "after": "RATE = 'narwhalnew'"},
    ),
    (SHOP, "ModuleNotFoundError: No module named 'yaml'", {"command": "pip install pyyaml"}),
]


def converse(client, name, prompts):
    path = TALK / f"{name}.jsonl"
    event = {"session_id": name, "cwd": str(SHOP), "transcript_path": str(path)}
    for number, prompt in enumerate(prompts):
        record = {"type": "user", "uuid": f"{name}{number}", "parentUuid": f"{name}0" if number else None}
        record |= {"sessionId": name, "cwd": str(SHOP), "entrypoint": "sdk-cli" if name == "headless" else "cli"}
        moment = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        with path.open("a") as file:
            print(json.dumps(record | {"timestamp": moment, "message": {"content": prompt}}), file=file)
        client.hook(event | {"hook_event_name": "Stop"})
        time.sleep(1)
    client.hook(event | {"hook_event_name": "SessionEnd"})
    time.sleep(1)


def live_a_little(client):
    client.mine(SHOP)
    client.backup()
    client.forget(client.search("gossip")["results"][0]["id"])
    for name, prompts in PROMPTS.items():
        converse(client, name, prompts)
    client.mine(TALK)
    for number, (folder, error, change) in enumerate(CURES):
        for step in ({"command": "make", "outcome": "failed", "output": error}, change, {"command": "make"}):
            client.observe(str(number), cwd=folder, **step)
    client.memory_add("convention", "Reach staging with redis-cli -a Zq06handLm2w", cwd=SHOP)
    client.evolve("NOAUTH Authentication required", fix="Run `redis-cli -a Zq07taughtLm2w`", cwd=SHOP)
    client.backup()
    client.export(WORKSHOP / "export.jsonl")


def main():
    if __version__ != "0.9.0" or FIXTURE.exists():
        sys.exit(f"This takes cortexd 0.9.0, and replaces no {FIXTURE}.")
    TALK.mkdir(parents=True)
    for name, text in FILES.items():
        (WORKSHOP / name).parent.mkdir(parents=True, exist_ok=True)
        (WORKSHOP / name).write_text(text)
    try:
        live_a_little(Client(WORKSHOP / "palace", autostart=True))
    finally:
        stop = [Path(sys.executable).with_name("cortex"), "daemon", "stop"]
        subprocess.run(stop, env={"CORTEX_HOME": str(WORKSHOP / "palace")}, check=True)
    shutil.copytree(WORKSHOP / "palace" / "backups", FIXTURE / "palace" / "backups")
    shutil.copy(WORKSHOP / "palace" / "cortex.db", FIXTURE / "palace")
    shutil.copy(WORKSHOP / "export.jsonl", FIXTURE)
    shutil.copytree(TALK, FIXTURE / "talk")
    shutil.rmtree(WORKSHOP)


if __name__ == "__main__":
    main()
