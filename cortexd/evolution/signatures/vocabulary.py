"""Words that tools of every kind use to report a failure. None is one tool's message."""

from cortexd.common.lazy_regex import regex


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SMALL_WORDS = _words(
    "a an and are as at be been before between by due during for from has have in into is it its of on or some that "
    "the there this to was were when which while with you your"
)

RUN_WORDS = _words(
    "abort aborted aborting above after all another direct build built call cannot cause caused check checked checks "
    "child code collect collecting collection command compilation compile compiler compiling complete completed "
    "configuring could details did die died duration emitted err error errors exception execute execution exit exited "
    "exiting fail failed failing fails failure failures fatal file files finished following found goal handling "
    "import importing incomplete interrupted job last lifecycle log main module more most ms next no non not now npm "
    "occurred ok one other panicked passed previous problem problems process program raised recent recipe recoverable "
    "result results returned run running s script seconds see setup skipped source stack status step stop stopped "
    "stopping subprocess successfully suite suites summary target task teardown terminated test tests thread total "
    "trace traceback uncaught unhandled warning warnings zero"
)
"""Words that say that something failed, and not what."""

NAMING_NOUNS = _words(
    "archive argument attribute branch class column command constant constructor database directory entity field file "
    "format function identifier index interface key label library macro member method module namespace option package "
    "parameter procedure property record ref refspec relation role struct subroutine symbol table tag target trait "
    "user variable"
)
"""Nouns after which the next word is a name, even without quotes."""

RULES_ON_DATA = _words("constraint duplicate required validation violated violates violation")
"""Words of an error about a rule that data broke. The column or rule that it names is its cause."""

TYPES = regex(
    r"&?(?:[iuf](?:\d+|size)|u?int\d*|float\d*|str|string|bool|boolean|bytes?|char|double|long|integer|number|void|any"
    r"|unknown|object|array|list|dict|set|tuple|map|hash|slice|vec|option|optional|result|promise|none|nonetype|null"
    r"|nil|nilclass|undefined)"
)

LACK = regex(
    r"\bno\b(?! longer)|\bnot (?:\w+ )?(?:found|defined|declared|exist|set|installed|available|recogni[sz]ed|provid"
    r"|in\b|match|name|a member|find|locate|resolve|load|import|open)|\b(?:can't|cannot|couldn't|unable to|failed to) "
    r"(?:find|locate|resolve|load|import|open|connect)|missing|undefined|undeclared|unresolved|unknown|unrecogni[sz]ed"
    r"|unsupported|uninitialized|unbound|enoent|notfound"
    r"|nosuch|keyerror|doesn't exist|refused|requires?\b|invalid command"
)
"""Matches an error that says something is missing. Its cure tends to depend on what that is."""

SYMPTOM = regex(
    r"nonetype|nullpointer|nullreference|nilclass|\b(?:of|for|on|is) (?:an? )?(?:undefined|null|nil)\b"
    r"|\bnil (?:value|pointer)"
)
"""Matches an error that only says where a wrong value ended up. Its cause is in the code."""

ASSERTION = regex(r"(?<![a-z_])assert|\bexpect\(")

STARTERS = _words("ash bash dash env fish gmake ksh make nohup sh sudo timeout xargs zsh")
"""Programs that report, each in its own name, that another could not be started."""
