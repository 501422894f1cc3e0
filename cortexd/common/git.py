"""Runs git to read a repository. It writes nothing there, takes no lock and fetches nothing."""

import os
import subprocess

_SECONDS = 300
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}


class GitError(Exception):
    """Git is missing, or cannot read the repository."""


def run(folder: str, *arguments: str, stdin: str = "", seconds: float = _SECONDS) -> bytes:
    # A daemon that a git hook started has that repository's GIT_DIR.
    own = {name: value for name, value in os.environ.items() if name.startswith("GIT_CONFIG") or name[:4] != "GIT_"}
    command = ["git", "--literal-pathspecs", "-C", folder, *arguments]
    try:
        done = subprocess.run(
            command, input=os.fsencode(stdin), capture_output=True, timeout=seconds, env=own | _ENVIRONMENT
        )
    except OSError as error:
        raise GitError(f"git cannot be run ({error.strerror})") from error
    except subprocess.TimeoutExpired as error:
        raise GitError("git took too long") from error
    if done.returncode:
        raise GitError(done.stderr.decode(errors="replace").strip().partition("\n")[0] or "git failed")
    return done.stdout


def words(folder: str, *arguments: str, stdin: str = "") -> list[str]:
    """The output of a command that lists hashes."""
    return run(folder, *arguments, stdin=stdin).decode(errors="replace").split()
