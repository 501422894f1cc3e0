"""What a guard must know of some common programs to read their arguments. Any other gets the usual conventions."""


def _by_name(table: dict[str, str]) -> dict[str, list[str]]:
    return {name: words.split() for names, words in table.items() for name in names.split(", ")}


SAME_AS = _by_name(
    {
        "rm": "-f=--force -r=--recursive -R=--recursive",
        "cp": "-f=--force -r=--recursive -R=--recursive",
        "mv, ln, git, helm": "-f=--force",
        "chmod, chown, chgrp": "-R=--recursive",
        "git push": "-d=--delete -n=--dry-run",
        "git commit": "-n=--no-verify -a=--all",
        "git add": "-A=--all",
        "git branch": "-d=--delete -D=--delete,--force -m=--move -M=--move,--force",
        "git tag": "-d=--delete",
        "git rebase": "-i=--interactive",
        "npm, pnpm, bun": "-f=--force -g=--global i=install",
        "pip, pip3": "-U=--upgrade",
        "docker rm, docker rmi, docker system, docker volume, docker image, docker container": "-f=--force -a=--all",
        "docker compose, docker-compose": "-v=--volumes",
        "kubectl": "-A=--all-namespaces -n=--namespace",
        "apt, apt-get": "-y=--yes",
        "curl": "-k=--insecure -X=--request",
        "kill, pkill, killall": "-KILL=-9 -SIGKILL=-9",
    }
)
"""Short forms, by program or by program and subcommand."""

TAKE_A_VALUE = _by_name(
    {
        "git": "-C -c --git-dir --work-tree --namespace",
        "git commit, git tag, git merge, git stash": "-m -F --message --file",
        "git push": "-o --push-option",
        "git log": "--grep -S -G",
        "git clean": "-e",
        "make": "-C -f",
        "grep, rg": "-e",
    }
)
"""The options that take a value. For a program named here, the word after any other option can be its subcommand."""

WITHOUT_SUBCOMMANDS = frozenset(
    "cat chgrp chmod chown cp curl dd kill ln make mv pkill rm rmdir rsync tee wget".split()
)
WITH_LONG_FLAGS_OF_ONE_DASH = frozenset("clang ffmpeg find gcc go java openssl terraform tofu xcodebuild".split())
