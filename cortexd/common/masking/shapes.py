"""Secrets that their own shape gives away: keys, the tokens of known services, and credentials in URLs and headers."""

import re
from collections.abc import Iterator

from cortexd.common.masking.values import Span, is_stand_in, looks_random

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?=[^-]{0,200}?[A-Za-z0-9+/]{16}|\s*(?:Proc-Type|Version"
    r"|Comment):)(?:(?:(?!-----BEGIN ).){0,20000}?-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"|(?:(?:\s|\\n){1,40}[A-Za-z0-9+/=]{16,})+)",  # a key whose end was cut off
    re.DOTALL,
)

# Each pattern starts with a literal, which lets the regex engine skip ahead quickly.
_TOKENS = [
    re.compile(rf"{prefix}(?<![A-Za-z0-9]{prefix}){rest}")
    for prefix, rest in [
        ("A[KS]IA", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
        ("gh[pousr]_", r"[A-Za-z0-9]{20,}"),
        ("ctxd_", r"[a-f0-9]{40,}"),
        ("github_pat_", r"\w{20,}"),
        ("gl", r"(?:(?:pat|ptt|rt|dt|cbt)-[\w-]{20,}|(?:sa|c)_[\w+/=]{32,})"),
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
        ("do[por]_v1_", r"[a-f0-9]{40,}"),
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
        ("ATATT3", r"[\w=-]{40,}"),
        ("PMAK-", r"[a-f0-9-]{40,}"),
        ("NRAK-", r"[A-Z0-9]{27}"),
        ("LS0tLS1CRUdJTi", r"[A-Za-z0-9+/]{0,24}?(?:UFJJVkFURS|BSSVZBVEU|QUklWQVRF)[A-Za-z0-9+/=]+"),  # a key in base64
    ]
]


def _after(prefixes: str, joint: str) -> str:
    """A pattern for the rest of a token whose prefix is short enough to be a word too."""
    is_prefixed = "|".join(rf"(?<=\b{prefix}{joint})" for prefix in prefixes.split())
    return rf"(?=[\w+/=]{{24}})(?:{is_prefixed})(?P<secret>[\w+/=]+)"


_IN_CONTEXT = [
    # A password may hold "/" or "@". Digits before a "/" are a port.
    re.compile(r"://[^\s:/@\[]{0,200}:(?!\d{0,5}/|[${][^\s@/]{0,80}/)(?P<secret>[^\s\"'<>]{1,300})@(?=[\w\[$])"),
    re.compile(r"://[^\s:/@\[]{1,200}:(?P<secret>\d{0,5}/[^\s\"'<>@]{1,80})@[\w-]+[\w.-]*:\d"),
    re.compile(r"://hooks\.slack\.com/(?:services|workflows|triggers)/(?P<secret>[\w/]{20,})"),
    re.compile(r"/api/webhooks/\d{10,25}/(?P<secret>[\w-]{20,})"),
    re.compile(r"webhook\.office\.com/webhookb2/(?P<secret>[\w@/-]{20,})"),
    re.compile(r":AA(?<=\d{8}:AA)(?P<secret>[\w-]{30,})"),  # Telegram
    re.compile(r"[Bb]earer[ \t]+(?P<secret>(?=[A-Za-z._~+/-]{0,100}\d)[\w.~+/|-]{16,}=*)"),
    re.compile(
        r"uthorization[\"']?\]?[ \t]*[:=,][ \t]*[\"']?(?i:basic|bearer|token|apikey|bot|key|ssws|oauth)[ \t]+"
        r"(?P<secret>(?![a-z]+(?![\w/+]))[\w.~+/=:-]{8,})"
    ),
]
_GO_DSN = re.compile(r":(?<=\w:)(?P<secret>[^\s\"':]{3,200})@tcp\(")
_IF_RANDOM = [
    re.compile(rf"_{_after('gsk sbp nfp fo1 rnd figd napi r8 re sntrys sntryu lin_api rubygems ntn', '_')}"),
    re.compile(rf"-{_after('xai pul pplx tvly key', '-')}"),
    re.compile(r"://(?P<secret>[\w.~%+-]{16,300})(?::|:x-oauth-basic)?@(?=\w)"),
    re.compile(r"[?&](?i:sig|signature|x-amz-signature|key|code)=(?P<secret>[\w%.~+/=-]{16,})"),
]
_COOKIES = re.compile(
    r"ookie(?<=\b[Cc]ookie)s?[\"']?(?::[ \t]*[\"']?|[ \t]*=[ \t]*[\"'])(?=[\w.-]+=)([^\n\"']{1,4000})"
)
_COOKIE = re.compile(r"(?:^|[; ])(?!(?i:path|domain|expires|max-age|samesite)=)[\w.-]+=(?P<secret>[^\s;]{6,})")


def spans(text: str) -> Iterator[Span]:
    for pattern in (_PRIVATE_KEY, *_TOKENS):
        yield from (match.span() for match in pattern.finditer(text))
    for pattern in (*_IN_CONTEXT, *[_GO_DSN] * ("@tcp(" in text)):
        yield from (match.span("secret") for match in pattern.finditer(text) if not is_stand_in(match["secret"]))
    for pattern in _IF_RANDOM:
        yield from (match.span("secret") for match in pattern.finditer(text) if looks_random(match["secret"]))
    for header in _COOKIES.finditer(text):
        yield from cookie_values(text, header.span(1))


def cookie_values(text: str, within: Span) -> Iterator[Span]:
    for match in _COOKIE.finditer(text[slice(*within)]):
        if not is_stand_in(match["secret"]):
            yield within[0] + match.start("secret"), within[0] + match.end("secret")
