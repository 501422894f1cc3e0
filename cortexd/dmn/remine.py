"""Catches what the watcher missed."""

from cortexd.layers import intake
from cortexd.layers.palace import Palace


def run(palace: Palace) -> str:
    result = intake.remine(palace, intake.Caller(), only_followed=True)
    return f"{result['changed']} of {result['files']} files changed"
