"""The path that stands for a commit: that of its folder, then /.git# and its hash. No such file exists."""

MARK = "/.git#"


def path_of(folder: str, commit: str) -> str:
    return f"{folder.rstrip('/')}{MARK}{commit}"


def hash_in(path: str | None) -> str | None:
    _, mark, commit = (path or "").rpartition(MARK)
    return commit if mark and commit.isalnum() else None
