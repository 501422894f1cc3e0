"""Secrets that their own shape gives away: keys, the tokens of known services, and credentials in URLs and headers."""

import re
from collections.abc import Iterator

from cortexd.common.lazy_regex import regex
from cortexd.common.masking.values import Span, is_stand_in, looks_random

_PRIVATE_KEY = regex(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?=[^-]{0,200}?[A-Za-z0-9+/]{16}|\s*(?:Proc-Type|Version"
    r"|Comment):)(?:(?:(?!-----BEGIN ).){0,20000}?-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"|(?:(?:\s|\\n){1,40}[A-Za-z0-9+/=]{16,})+)",  # a key whose end was cut off
    re.DOTALL,
)

# Each pattern starts with a literal, which lets the regex engine skip ahead quickly.
_TOKENS = [
    regex(rf"{prefix}(?<![A-Za-z0-9]{prefix}){rest}")
    for prefix, rest in [
        ("A[KS]IA", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
        ("gh[pousr]_", r"[A-Za-z0-9]{20,}"),
        ("ctx", r"(?:d|sync)_[a-f0-9]{40,}"),
        ("github_pat_", r"\w{20,}"),
        ("gl", r"(?:(?:pat|ptt|rt|dt|cbt|ft|imt|soat|ffct)-[\w-]{20,}|(?:sa|c)_[\w+/=]{32,})"),
        ("sk-", r"(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,})"),
        ("[sr]k_", r"(?:live|test|prod)_[A-Za-z0-9]{10,}"),
        ("whsec_", r"[A-Za-z0-9]{20,}"),
        ("xox[abcdeoprs]-", r"[A-Za-z0-9-]{10,}"),
        ("xapp-", r"\d-[A-Za-z0-9-]{10,}"),
        ("AIza", r"[\w-]{30,}"),
        ("GOCSPX-", r"[\w-]{20,}"),
        (r"ya29\.", r"[\w-]{20,}"),
        ("hf_", r"[A-Za-z0-9]{30,}"),
        ("npm_", r"[A-Za-z0-9]{30,}"),
        ("pypi-", r"AgE[\w-]{30,}"),
        ("do[pors]_v1_", r"[a-f0-9]{40,}"),
        (r"SG\.", r"[\w-]{16,64}\.[\w-]{16,}"),
        ("AGE-SECRET-KEY-", r"[A-Z0-9]{30,}"),
        ("eyJ", r"(?<![_-]eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}"),
        (r"hv[sbr]\.", r"[\w-]{24,}"),
        (r"dp\.", r"(?:pt|st|sa|ct)\.[\w.]{40,}"),
        ("shp", r"(?:at|ca|pa|ss)_[a-fA-F0-9]{32}"),
        ("sq0", r"(?:atp|csp)-[\w-]{22,}"),
        ("dapi", r"[a-f0-9]{32}"),
        ("dckr_pat_", r"[\w-]{20,}"),
        ("tskey-", r"[a-z]{3,8}-[A-Za-z0-9-]{20,}"),
        ("AT[AC]TT3", r"[\w=-]{40,}"),
        ("ATBB", r"[A-Za-z0-9]{28,}"),
        ("EAA", r"(?<![+/]EAA)(?<!\nEAA)[\w-]{60,}+(?![+/=])"),
        ("ABSK", r"[A-Za-z0-9+/]{36,}=*"),
        ("AKCp", r"[A-Za-z0-9]{60,}"),
        ("cmVmdGtuO", r"[\w-]{50,}"),
        ("oy2", r"[a-z0-9]{43}\b"),
        ("1//0", r"[\w-]{40,}"),
        ("PMAK-", r"[a-f0-9-]{40,}"),
        ("NRAK-", r"[A-Z0-9]{27}"),
        ("LS0tLS1CRUdJTi", r"[A-Za-z0-9+/]{0,24}?(?:UFJJVkFURS|BSSVZBVEU|QUklWQVRF)[A-Za-z0-9+/=]+"),  # a key in base64
    ]
]

# Most services write a token as a short label, a sign and a long random body. So do a few ids and checksums.
_BODY = regex(r"[_.-]([\w+/.-]{28,}+=*)(?<!\.\.\.)")
_LABEL = regex(r"(?<![\w/+%.-])[A-Za-z][A-Za-z0-9]{1,9}\Z")
_LABELS_OF_IDS = regex(
    r"(?i)sha\d*|md5|blake\w*|h1|id|toolu|srvtoolu|msg|msgbatch|req|call|chatcmpl|resp|file|session|event|pk|pub|price|cs"
)
_LABELS_OF_KEYS = regex(
    r"(?i).*(?:key|pat|tok|tkn|secret|api).*|sk|sbp|sntryu|rubygems|clojars|sgp|sq[uap]|waka|hrku|akab|da2|pul|pplx|nr(?:ii|iq|js)"
)
_PATH_OR_ATTRIBUTE = regex(r"\.[a-z]{1,5}\.?$|/[a-z]{3,}[/.]|^[a-z_]{3,}\.[a-z_]{3,}\.")
_LONGER_THAN_AN_ID = 32
_RANDOM_RUN = regex(r"[A-Za-z0-9+/]{16,}|[\da-fA-F-]{36}")

_IN_CONTEXT = [
    # A password may hold "/" or "@". Digits before a "/" are a port.
    regex(r"://[^\s:/@\[]{0,200}:(?!\d{0,5}/|[${][^\s@/]{0,80}/)(?P<secret>[^\s\"'<>]{1,300})@(?=[\w\[$])"),
    regex(r"://[^\s:/@\[]{1,200}:(?P<secret>\d{0,5}/[^\s\"'<>@]{1,80})@[\w-]+[\w.-]*:\d"),
    regex(r"://hooks\.slack\.com/(?:services|workflows|triggers)/(?P<secret>[\w/]{20,})"),
    regex(r"/api/webhooks/\d{10,25}/(?P<secret>[\w-]{20,})"),
    regex(r"webhook\.office\.com/webhookb2/(?P<secret>[\w@/-]{20,})"),
    regex(r"[78]Q~(?P<secret>[\w.~-]{31,34})(?![\w~])"),  # Microsoft Entra
    regex(r"\.atlasv1\.(?P<secret>[\w=-]{40,})"),
    regex(r":AA(?<=\d{8}:AA)(?P<secret>[\w-]{30,})"),  # Telegram
    regex(r"[Bb]earer[ \t]+(?P<secret>(?=[A-Za-z._~+/-]{0,100}\d)[\w.~+/|-]{16,}=*)"),
    regex(
        r"uthorization[\"']?\]?[ \t]*[:=,][ \t]*[\"']?(?i:basic|bearer|token|apikey|bot|key|ssws|oauth)[ \t]+"
        r"(?P<secret>(?![a-z]+(?![\w/+]))[\w.~+/=:-]{8,})"
    ),
]
_GO_DSN = regex(r":(?<=\w:)(?P<secret>[^\s\"':]{3,200})@tcp\(")
_IF_RANDOM = [
    regex(r"://(?P<secret>[\w.~%+-]{16,300})(?::|:x-oauth-basic)?@(?=\w)"),
    regex(r"[?&](?i:sig|signature|x-amz-signature|key|code)=(?P<secret>[\w%.~+/=-]{16,})"),
]
_COOKIES = regex(r"ookie(?<=\b[Cc]ookie)s?[\"']?(?::[ \t]*[\"']?|[ \t]*=[ \t]*[\"'])(?=[\w.-]+=)([^\n\"']{1,4000})")
_COOKIE = regex(r"(?:^|[; ])(?!(?i:path|domain|expires|max-age|samesite)=)[\w.-]+=(?P<secret>[^\s;]{6,})")


def spans(text: str) -> Iterator[Span]:
    def matches(*patterns: re.Pattern[str]) -> list[re.Match[str]]:
        # Most texts are short and hold no secret, and a search costs less to start than an iterator.
        return [match for pattern in patterns if pattern.search(text) for match in pattern.finditer(text)]

    yield from (match.span() for match in matches(_PRIVATE_KEY, *_TOKENS))
    in_context = matches(*_IN_CONTEXT, *[_GO_DSN] * ("@tcp(" in text))
    yield from (match.span("secret") for match in in_context if not is_stand_in(match["secret"]))
    yield from (match.span("secret") for match in matches(*_IF_RANDOM) if looks_random(match["secret"]))
    for body in _BODY.finditer(text):
        if (label := _LABEL.search(text, max(0, body.start() - 10), body.start())) and _is_a_token(label[0], body[1]):
            yield body.span(1)
    for header in _COOKIES.finditer(text):
        yield from cookie_values(text, header.span(1))


def _is_a_token(label: str, body: str) -> bool:
    """Whether a label and body make a token. Hex digits may be a hash, so they need a label that names a key."""
    runs = [run for run in _RANDOM_RUN.findall(body) if looks_random(run)]
    if not runs or _LABELS_OF_IDS.fullmatch(label) or _PATH_OR_ATTRIBUTE.search(body):
        return False
    return bool(_LABELS_OF_KEYS.fullmatch(label)) or any(map(_is_no_id, runs))


def _is_no_id(run: str) -> bool:
    """Whether a random run is unlike an id, which is mostly short, or hex, and in one case."""
    mixes_cases = min(sum(map(str.isupper, run)), sum(map(str.islower, run))) >= len(run) / 6
    return mixes_cases or (len(run) >= _LONGER_THAN_AN_ID and len(re.findall("(?i)[g-z]", run)) >= len(run) / 4)


def cookie_values(text: str, within: Span) -> Iterator[Span]:
    for match in _COOKIE.finditer(text[slice(*within)]):
        if not is_stand_in(match["secret"]):
            yield within[0] + match.start("secret"), within[0] + match.end("secret")
