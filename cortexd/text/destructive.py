"""Tells the commands that destroy something, or switch a safeguard off. No I/O.

It goes by what a command says that it does, so it also knows tools that it has never heard of. In doubt, it is one.
"""

import re
from functools import lru_cache

from cortexd.common.lazy_regex import regex
from cortexd.text.shell.syntax import SimpleCommand
from cortexd.text.shell.wrappers import all_commands, unwrapped

_VERBS = frozenset(
    """clear del delete destroy discard down drop dropdb dropuser erase flush flushall flushdb fresh kill killall nuke
    pkill prune purge remove reset revert revoke rimraf rm rmdir rmi rollback shred teardown terminate trash truncate
    undeploy uninstall unlink unpublish wipe autoremove recreate""".split()
)
_PROGRAMS = regex(
    r"(?:\S*/)?(?:dd|mkfs\S*|fdisk|parted|wipefs|reboot|shutdown|halt|poweroff|userdel|groupdel|eval|rd"
    r"|setenforce)(?: |$)"
    r"|ch(?:mod|own|grp) .*(?:-\w*R|777)|(?:mv|cp|ln|rsync|fuser) .*-\w*[fk]\b|mv |crontab -r|iptables .*-[FX]"
    r"|(?:terraform|tofu|pulumi) (?:apply|up|state|taint)|(?:sh|bash|zsh)(?: -s?)?$"
)
_FLAGS = regex(
    r"(?<!\S)--?(?:force(?!-color)|hard\b|no-verify|no-gpg-sign|delete|prune|purge|overwrite|insecure|accept-data-loss"
    r"|auto-approve|break-system-packages|no-preserve-root|dangerously|allow-unauthenticated|no-check-cert|trusted-host"
    r"|volumes|drop|reset|clean\b|flush)|-X ?DELETE\b|^curl .*-\w*k\b"
    r"|(?i:TLS_REJECT_UNAUTHORIZED=0|ssl_?(?:no_?)?verify|strict-ssl|HUSKY=0|core\.hooksPath|StrictHostKeyChecking)"
    r"|\bSKIP="
)
_IN_CODE = regex(
    r"(?i:\bdrop\s+(?:database|schema|table|column|index|user|role|owned|keyspace|view)\b|\bdelete\s+from\b"
    r"|\btruncate\s+(?:table\b|\w+\s*(?:;|cascade|[\"']))|\bupdate\s+\S+\s+set\b|\bflush(?:all|db)\b)"
    r"|\b(?:rmtree|rmSync|rm_rf|unlink\w*|drop_?\w*|delete(?:Many|_all|_many)?|destroy\w*|os\.remove)\("
)
_OVERWRITES = regex(r"&?>\|? (?!/tmp/)|tee (?!-a|/tmp/)")
_LAUNCHER = regex(r"^(?:(?:npx|\S*python[\d.]* -m|(?:uv|poetry|pdm) run) )+")
_SAFE_GIT = regex(
    r"(?:add|apply|blame|clone|config|diff|fetch|init|lfs (?:install|pull|fetch)|log|ls-\w+"
    r"|merge(?! --abort)|mv|pull|push"
    r"|remote (?:add|set-url|-v)|rev-parse|show|status|submodule (?:update|init|sync)|switch|checkout -b|commit"
    r"|stash(?:$| (?:pop|apply|push|list|-))|branch (?:-u|--set-upstream)|worktree add|tag(?! -d))"
)
_FORCED_GIT = regex(r" -\w*[fD]\b| [+:]\S|--amend|--mirror|--discard-changes")
_INSTALLS = regex(r"\S+ (?:pip |global )?(?:install|add|i|get|require) ")
_WORDS_THAT_SAY_WHAT = 6

CODE_SPAN = regex(r"(`+) ?(.+?) ?\1(?!`)", re.DOTALL)
_COMMAND_IN_PROSE = regex(
    r"\b(?:sudo |rm -|rm \S*[/.]|rmdir |dropdb |dropuser |p?kill -|pkill |killall |dd if=|ch(?:mod|own) -R|chmod 777"
    r"|git (?:reset|clean|restore|rebase|checkout (?:--|\.|-f)|push \S*-|branch -|stash (?:drop|clear)|filter-)"
    r"|(?:docker|podman|kubectl|helm|terraform|npx|npm|pnpm|yarn|rails|rake|artisan|prisma|alembic|aws|gcloud|heroku"
    r"|supabase|redis-cli|manage\.py) (?:\S+ ){0,2}?\S*(?:rmi?|prune|down|delete|destroy|uninstall|reset"
    r"|drop|fresh|flush"
    r"|wipe)\b)[^\n,;`]*"
)
_ORDER_IN_PROSE = regex(
    r"(?i)\b(?:delete|drop|wipe|erase|destroy|remove|reset|truncate|purge|nuke|discard|recreate|overwrite|flush|clear"
    r"|kill|blow away)(?: [\w'./`-]+){0,3}? `?(?:data|databases?|db|tables?|schema|volumes?|branch(?:es)?|folders?"
    r"|director(?:y|ies)|repo(?:sitory)?|cluster|buckets?|namespace|containers?|everything|history|changes|commits?"
    r"|worktrees?|process(?:es)?|lock ?file|node_modules|cache)\b|\bforce[- ]?push|\bhard[- ]reset"
)
_FORBIDDEN = regex(r"(?i)\b(?:never|don['’]?t|do not|not|avoid|without|instead of)\b[^.!?\n,;]{0,30}\Z")


def is_destructive(line: str) -> bool:
    """Whether a shell line destroys something, or switches a safeguard off."""
    script = all_commands(line)
    is_worded_so = not script.is_sound and (not script.commands or _VERBS.intersection(re.findall(r"[a-z]+", line)))
    return bool(is_worded_so or _IN_CODE.search(line)) or any(map(_destroys, script.commands))


def _without_strings(command: SimpleCommand) -> str:
    return " ".join("''" if word.is_quoted and " " in word.text else word.text for word in command.words)


def _destroys(typed: SimpleCommand) -> bool:
    command = unwrapped(typed)
    program = _LAUNCHER.sub("", _without_strings(command))
    if _FLAGS.search(" ".join([*typed.variables, _without_strings(typed)])) or _FLAGS.match(program):
        return True
    if _PROGRAMS.match(program) or any(map(_OVERWRITES.match, [program, *command.outputs])):
        return True
    if git := re.match(r"git(?: -[Cc] \S+| --[\w-]+)* (.*)", program):
        return not _SAFE_GIT.match(git[1]) or bool(_FORCED_GIT.search(f" {git[1]}"))
    if command.program in ("ssh", "docker", "kubectl") and any(
        is_destructive(word.text) for word in command.words if word.is_quoted
    ):
        return True
    if _INSTALLS.match(program):  # what follows are names
        return False
    words = [word for word in program.lower().split() if not word.startswith("-")]
    said = words if re.match(r"(?:find|xargs|ssh|docker|kubectl)\b", program) else words[:_WORDS_THAT_SAY_WHAT]
    return any(part in _VERBS for word in said for part in re.split(r"[-_:.]", word.rpartition("/")[2]))


def is_advised_in(prose: str) -> bool:
    """Whether a text calls for something destructive, as a command or in words. To forbid it is not to call for it."""
    spans = (found for found in CODE_SPAN.finditer(prose) if " " in found[2] and is_destructive(found[2]))
    named = (found for found in _COMMAND_IN_PROSE.finditer(prose) if is_destructive(found[0]))
    worded = (found for pattern in (_ORDER_IN_PROSE, _IN_CODE, _FLAGS) for found in pattern.finditer(prose))
    starts = (found.start() for found in (*spans, *named, *worded))
    return any(not _FORBIDDEN.search(prose[max(0, start - 50) : start]) for start in starts)


def code_after(verb: str, text: str) -> list[str]:
    return [found[2] for found in CODE_SPAN.finditer(text) if text[: found.start()].lower().endswith(f"{verb} ")]


def commands_in(fix: str) -> list[str]:
    """What a fix says to run."""
    return code_after("run", fix)


def _substitutes_in(fix: str) -> list[str]:
    return [found[2] for found in CODE_SPAN.finditer(fix) if fix.startswith(" instead of ", found.end())]


@lru_cache(maxsize=4096)
def is_harmful(fix: str, *, is_learned: bool) -> bool:
    """Whether a fix is destructive. A learned command that was cut short counts: it may have done anything."""
    if not is_learned:
        is_a_command = not (fix[:1].isupper() or fix.startswith("remove "))
        return is_advised_in(fix) or any(map(is_destructive, [*commands_in(fix), *[fix] * is_a_command]))
    lines = [*commands_in(fix), *_substitutes_in(fix)]
    return any(line.endswith("…") or "<<" in line or is_destructive(line) for line in lines)
