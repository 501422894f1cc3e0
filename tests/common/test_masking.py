"""Promise: secrets and private text are never stored, and ordinary text is kept word for word."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortexd.common.masking import MASK, scrub

# Built from parts, so that no scanner takes this file for a leak.
BODY = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
KEY_START, KEY_END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
SECRETS = [
    ("key {} here", "AKIA" + "Q7XZ3M2PLK9W4RTB"),
    *(("use {}.", prefix + BODY) for prefix in ("ghp_", "github_pat_", "glpat-", "sk-", "sk-ant-api03-", "sk_live_")),
    *(("({})", prefix + BODY) for prefix in ("xoxb-", "AIza", "hf_", "npm_")),
    ("jwt {}", f"eyJ{BODY}.eyJ{BODY}.{BODY}"),
    ("postgres://admin:{}@db.internal:5432/app", "hunter2"),
    ("redis://:{}@cache/0", "p@ss:word"),
    ("Authorization: Bearer {}", BODY),
    ("Authorization: Basic {}", "dXNlcjpwYXNzd29yZA=="),
    ("export DB_PASSWORD={}", "correcthorse"),
    ('{{"password": "{}"}}', "two words"),
    ("**Password:** {}", "Tr0ub4dor"),
    ("the wifi password is {}", "Tr0ub4dor&3"),
    ("aws_secret_access_key = {}", "wJalr/" + BODY),
    ("api_key: {}", BODY),
    ("https://x.example/hook?token={}", BODY),
    (f"{KEY_START}\n{{}}\n{KEY_END}\nafter", BODY),
    (f"{KEY_START}\n{{}}\n{BODY}\n\ncut off", BODY[::-1]),
    ("a <private>{}</private> b", "my diagnosis"),
    ("a <PRIVATE>x <private>y</private> {}</PRIVATE> b", "my diagnosis"),
    ("a <Private>{}</private > b", "my diagnosis"),
    ("never closed <private>{}\nmore", "my diagnosis"),
    ('<cortex-memory source="x">{}</cortex-memory>', "recalled text"),
]


@pytest.mark.parametrize(("template", "secret"), SECRETS)
def test_a_secret_is_removed_and_lines_keep_their_numbers(template, secret):
    text = template.format(secret)
    assert secret not in scrub(text)
    assert scrub(text).count("\n") == text.count("\n")


def test_only_the_secret_goes():
    assert scrub("postgres://admin:hunter2@db/app is up") == f"postgres://admin:{MASK}@db/app is up"
    assert scrub("before <private>x</private> after") == "before  after"


@pytest.mark.parametrize(
    "text",
    [
        "The password is required and the token is refreshed hourly.",
        "password = get_password(user)",
        "connect(user=name, password=password, token=settings.api_token)",
        "def login(password: str, token: Optional[str] = None):",
        "PASSWORD=${DB_PASSWORD}",
        "api_key: <your-api-key>",
        "max_tokens = 100000",
        "commit 3f2a9c1d5e7b8a6f4c2d1e0f9a8b7c6d5e4f3a2b",
        "a task-sk-management-overview-of-everything page",
        "https://example.com:8080/path@v2",
        "arn:aws:secretsmanager:us-east-2:012345678901:secret:my-db-1a2b3c",
        "ssh -i <private key> host, and the rest stays.",
        "fn sign(key: PKey<Private>) {} // and the rest stays",
        "Wrap text in `<private>` tags, and the rest stays.",
    ],
)
def test_near_misses_are_kept(text):
    assert scrub(text) == text


PIECES = ["<private>", "</private>", "<pri", "vate>", "`", "\n", " ", "=", ":", "@", '"', "://", "password", "token"]


@given(st.lists(st.sampled_from([*PIECES, "ghp_", BODY, KEY_START, KEY_END, MASK]) | st.text(max_size=3)))
def test_masking_twice_equals_masking_once(pieces):
    text = "".join(pieces)
    once = scrub(text)
    assert scrub(once) == once
    assert once.count("\n") == text.count("\n")


@pytest.mark.parametrize("piece", ["eyJ", "eyJ-", "://a:", "token=", "password ", KEY_START, "<private ", "Bearer "])
def test_repetitive_text_does_not_hang_the_masker(piece):
    assert len(scrub(piece * 100_000 + "\nend").split("\n")) == 2
