"""Promise: a pattern that is compiled late is no pattern that fails late."""

import gc
import importlib
import pkgutil
import re

import cortexd
from cortexd.common.lazy_regex import regex


def test_it_matches_as_the_compiled_pattern_does():
    lazy = regex(r"(?P<word>a+)", re.IGNORECASE)
    assert (lazy.pattern, lazy.sub("b", "cAa"), lazy.search("xa")["word"]) == (r"(?P<word>a+)", "cb", "a")


def test_every_pattern_of_the_source_compiles():
    for module in pkgutil.walk_packages(cortexd.__path__, "cortexd."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    gc.unfreeze()
    patterns = [one for one in gc.get_objects() if type(one) is type(regex(""))]
    gc.freeze()
    assert len([one.groups for one in patterns]) > 400
