"""Finds the secrets that are passed to a command as a bare argument or on its input."""

import re
from collections.abc import Iterator

from cortexd.common.lazy_regex import regex
from cortexd.common.masking import shapes, values
from cortexd.common.masking.files import holds_credentials

_WORD = r"""(?:'[^'\n]{0,2000}'|"[^"\n]{0,2000}"|[^\s'"`;|&<>][^\s'"`;|<>]{0,2000})"""
_SECRET = rf"(?P<secret>(?!-){_WORD})"
_GAP = r"(?:[ \t]|\\\n)+"
_SKIP = rf"""(?:{_GAP}(?:'[^'\n]{{0,500}}'|"[^"\n]{{0,500}}"|[^\s'"`;|&]){{1,500}}+){{0,40}}?{_GAP}"""
_OPTIONS = rf"(?:{_GAP}-\S{{1,80}}){{0,8}}{_GAP}"


def _flags(*flags: str) -> str:
    return rf"{_SKIP}(?:{'|'.join(flags)})(?:=|{_GAP})?{_SECRET}"


def _long_flags(*flags: str) -> str:
    return rf"{_SKIP}(?:{'|'.join(flags)})(?:=|{_GAP}){_SECRET}"


def _argument(number: int) -> str:
    return rf"(?:{_OPTIONS}(?!-){_WORD}){{{number - 1}}}{_OPTIONS}{_SECRET}"


# By the word that starts a command, what leads from there to the secret.
_TAKES = {
    "mysql mysqldump mysqladmin mysqlimport mysqlsh mariadb mariadb-dump 7z 7za rar unrar": [rf"{_SKIP}-p{_SECRET}"],
    "mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell rabbitmqadmin": [_flags("-p")],
    "useradd usermod smbmap": [_flags("-p")],
    "sshpass": [rf"{_OPTIONS}-p(?:{_GAP})?{_SECRET}"],
    "login": [_long_flags("-p")],
    "sqlcmd bcp osql isql mosquitto_pub mosquitto_sub ipmitool zip unzip": [_flags("-P")],
    "redis-cli valkey-cli keydb-cli": [_long_flags("-a", "(?i:auth)")],
    "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd": [_long_flags("-w")],
    "add-generic-password add-internet-password": [_long_flags("-w")],
    "unlock-keychain create-keychain": [_long_flags("-p")],
    "ssh-keygen": [_long_flags("-N"), _long_flags("-P")],
    "openssl": [rf"""{_SKIP}-pass\w*{_GAP}["']?pass:{_SECRET}""", _long_flags("-k")],
    "curl http https xh lftp": [
        rf"""{_SKIP}(?:-[a-zA-Z]*[uU]|--(?:proxy-)?user|-a|--auth)[= ]*["']?[^\s:,'"]*[:,](?!//){_SECRET}"""
    ],
    "smbclient rpcclient": [rf"""{_SKIP}-U ?["']?[^\s%]+%{_SECRET}"""],
    "sqlplus expdp impdp": [rf"{_OPTIONS}\w+/(?P<secret>[^\s@]{{1,200}})"],
    "htpasswd": [rf"{_GAP}-\w*b\w*(?:{_GAP}(?!#){_WORD}){{1,4}}{_GAP}(?!#){_SECRET}"],
    "add_user change_password authenticate_user wpa_passphrase": [_argument(2)],
    "add-authtoken ConvertTo-SecureString": [_argument(1)],
    "vault": [rf" (?:login|operator unseal){_OPTIONS}(?![\w.]+=){_SECRET}"],
    "mc": [rf" alias set{_argument(4)}"],
    "net": [rf" user \S+ (?![/*]){_SECRET}"],
    "secret secrets": [rf" (?:set|put|create|add){_long_flags('--body', '--value')}", rf" set{_flags('-b')}"],
    "user-secrets secrets": [rf" set{_OPTIONS}[\"']?[A-Z][\w:\"']*{_GAP}{_SECRET}"],
    "put-parameter": [rf"(?=[^|;&]{{0,1000}}SecureString){_long_flags('--value')}"],
    "pulumi": [rf" config set(?=[^|;&\n]{{0,500}} --secret){_argument(2)}"],
    "IDENTIFIED identified": [rf"(?i: (?:with \w+ )?by )(?P<secret>(?=['\"]){_WORD})"],
}
_RULES: dict[str, list[re.Pattern[str]]] = {}
for _programs, _rules in _TAKES.items():
    for _program in _programs.split():
        _RULES.setdefault(_program, []).extend(map(regex, _rules))

# Commands that store each NAME=value that follows.
_SETS_PAIRS = regex(
    r"(?:secrets?[ :](?:set|import|create|generic)|kv (?:put|patch)|vault write)((?:\\\n|[^\n|;]){1,4000})"
)
_PAIR = regex(rf"""(?:\s|--from-literal[= ])["']?\w[\w.-]*={_SECRET}""")
_COOKIE_FLAG = regex(r""" (?:-b|--cookie)[ =]["']?([\w.-]+=[^\n"']{1,4000})""")

_READS_A_SECRET = (
    r"(?:-stdin\b|--with-token|\bsecrets? (?:set|put|create|versions add)|\b(?:ch|smb)?passwd\b"
    r"|\bsudo -\w*S|\benv add\b|\bpass insert\b|\bsecret-tool store\b|\bcryptsetup\b|--passphrase-fd|\blogin\b)"
)
_PIPED = regex(rf"""(?:echo|printf)(?: -\w+| ["']?%s(?:\\n)?["']?)? {_SECRET} ?\|[^\n|;&]{{0,300}}?{_READS_A_SECRET}""")
_HERE_STRING = regex(rf"<<< ?{_SECRET}")
_IS_A_READER = regex(_READS_A_SECRET)
_REDIRECTED = regex(
    rf"(?:echo|printf)(?: -\w+)? (?P<secret>{_WORD}(?: {_WORD}){{0,8}}) ?(?:>>?"
    rf"|\| ?(?:sudo )?tee(?: -a)?) ?(?P<file>{_WORD})"
)
_HERE_DOCUMENT = regex(r"""<<-? ?["']?(\w{1,40})["']?[^\n]{0,500}\n""")
_EDITED_IN_PLACE = regex(rf"""sed -i\S*(?: ''| -[eE])* (?P<secret>{_WORD}) (?P<file>{_WORD})""")
_SETTING = regex(r"""= ?\\?["']?(?P<secret>[^\s"']+)""")
_MAX_LINE_CHARS = 200
_MAX_DOCUMENT_CHARS = 20_000
_BETWEEN_WORDS = bytes.maketrans(b"/`'\"();|&", b" " * 9)


def spans(text: str) -> Iterator[values.Span]:
    words = text.encode("ascii", "replace").translate(_BETWEEN_WORDS).decode().split()  # bytes translate much faster
    for program in _RULES.keys() & words:
        for start in re.finditer(rf"{program}(?<![\w.-]{program})(?= |\t)", text):
            for rule in _RULES[program]:
                yield from _given(rule.match(text, start.end()))
    for command in _SETS_PAIRS.finditer(text):
        for pair in _PAIR.finditer(text, *command.span(1)):
            yield from _given(pair)
    for cookies in _COOKIE_FLAG.finditer(text):
        yield from shapes.cookie_values(text, cookies.span(1))
    yield from _fed(text)


def _fed(text: str) -> Iterator[values.Span]:
    """What a command reads as its input, or writes into a file of credentials."""
    if "echo" in text or "printf" in text:
        for match in _PIPED.finditer(text):
            yield from _given(match)
        for match in _REDIRECTED.finditer(text):
            if holds_credentials(match["file"].strip("'\"")):
                yield from _written(text, *match.span("secret")) if "=" in match["secret"] else _given(match)
    for match in _EDITED_IN_PLACE.finditer(text):
        yield from _given(match) if holds_credentials(match["file"].strip("'\"")) else ()
    for match in _HERE_STRING.finditer(text):
        yield from _given(match) if _IS_A_READER.search(_line_before(match)) else ()
    for match in _HERE_DOCUMENT.finditer(text):
        files = re.findall(r"""(?:>|\btee(?: -a)?) ?["']?([^\s"']+)""", _line_before(match) + match[0])
        if any(map(holds_credentials, files)):
            body = text[match.end() : match.end() + _MAX_DOCUMENT_CHARS]
            end = match.end() + len(re.split(rf"\n\s*{match[1]}\b|\n```", body, maxsplit=1)[0])
            yield from _written(text, match.end(), end) if "=" in text[match.end() : end] else [(match.end(), end)]


def _written(text: str, start: int, end: int) -> Iterator[values.Span]:
    for setting in _SETTING.finditer(text, start, end):
        yield from _given(setting)


def _line_before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - _MAX_LINE_CHARS) : match.start()].rpartition("\n")[2]


def _given(match: re.Match[str] | None) -> Iterator[values.Span]:
    if match:
        start, end = match.span("secret")
        if match["secret"][0] in "'\"" and match["secret"][0] == match["secret"][-1]:
            start, end = start + 1, end - 1
        value = match.string[start:end]
        is_harmless = values.is_stand_in(value) or values.is_path(value) or value.startswith("@")
        if not (is_harmless or re.fullmatch(r"[\d:]{2,5}|\d+:\d+", value)):
            yield start, end
