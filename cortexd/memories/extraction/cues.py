"""The wordings that state a convention, a decision or a finding.

Patterns read a sentence's shape. A cue counts only where a clause starts.
"""

import re
from dataclasses import dataclass
from typing import Literal

from cortexd.common.lazy_regex import regex
from cortexd.memories.extraction.vocabulary import any_of
from cortexd.wire import MemoryKind

SoftwareEvidence = Literal["none", "hint", "clear"]
"""How plainly the rest of the sentence must speak of software. The weaker the cue, the plainer."""


@dataclass(frozen=True)
class Cue:
    kind: MemoryKind
    proof: SoftwareEvidence
    pattern: re.Pattern[str]


def _cues(kind: MemoryKind, *cues: tuple[SoftwareEvidence, str]) -> list[Cue]:
    return [Cue(kind, proof, regex(pattern)) for proof, pattern in cues]


_CHOOSE = any_of("use prefer adopt go_with stick_with stick_to standardi[sz]e_on switch_to migrate_to")
_CODE_WORK = any_of(
    """annotate branch cache cherry-pick commit debounce declare deploy export force-push force_push hard-?code hash
    import indent initiali[sz]e instantiate lint log merge mock mutate normali[sz]e paginate parameteri[sz]e prefix
    rebase refactor regenerate sanitize seriali[sz]e squash validate"""
)
_ANY_WORK = any_of(
    """add alias ask avoid await build bump bypass call cast catch check clean close compare convert create define
    delete disable document edit enable encrypt escape expose favou?r follow format generate give group handle include
    inject install keep leave load make mark modify name open overwrite pass pin place print push put quote raise read
    release rely remove rename require retry return reuse review run save send set share ship sign skip sort specify
    split start store swallow tag target test throw touch treat trust type update use verify wrap write"""
)
# "We always run out of disk" tells what happens to us, and not what we do.
_BEFALLS = r"(?:run (?:out|into|late)|keep \w+ing|(?:make|catch) (?:it|that|the same|mistakes)|\w+ (?:too|the wrong))\b"
WORK = rf"(?!{_BEFALLS})(?:{_CODE_WORK}|{_ANY_WORK})"
_URGE = (
    r"(?:please |(?:you|we) (?:must|should|need to|have to) |(?:make|be) sure (?:to|you|we|that you) |remember to "
    r"|let's |i(?: want| need|'d like) you to |we(?:'ll| will)? )?"
)
_EVER = r"(?:(?:always|never)(?:,? ever)?|(?:don't|do not) ever)"
_HENCEFORTH = r"(?:from now on|from here on(?: out)?|going forward|in (?:the )?future|henceforth)"
_THROUGHOUT = (
    r"(?:(?:in|for|across|throughout) (?:this|our|the(?: whole| entire)?) (?:repo|repository|project|code ?base|team)\b"
    r"|everywhere\b|as a rule|by convention|without exception|for (?:all|every|any) )"
)
_CONTRAST = r"(?:instead of|rather than|, not| over|, never) "
_NO_NOUN = any_of(
    """it this that there these those you i we he she they my your something someone why what which how not no nobody is
    are was were think thinks say tell explain"""
)
_NOUN = rf"(?:(?!{_NO_NOUN})\S+ )"

_NO_ORDER = any_of(
    r"""mind again once before since seen heard been had got thought knew saw felt meant said understood found made did
    ran wrote took went \w+ed \w+ing \w+[^s]s \w+ly a an the this that so too in on at with for of when after good great
    nice fun happy glad sure null true false empty \w+ble \w+ful"""
)
_ANY_RULE = r"(?:always |never |only |don't |do not )?"
_NAMES_A_RULE = r"(?:our|the) (?:\w+ ){0,2}(?:convention|rule|policy|standard)(?: here| (?:in|for) (?:\S+ ){0,3}\S+)?"
# "Must" and "should" also make a guess: the tests should pass now, the server must have crashed.
_A_GUESS = (
    r"(?:still |now |already )?(?:have (?:been|\w+e[dn])\b|happen|look|seem|fail|pass\b|work|take|succeed"
    r"|be (?:\w+ing|fine|ok|green|up|fixed|there|done|broken|down|stale|wrong|out|somewhere|ready)\b"
    r"|.*\b(?:once|now|soon|yet|already|again|after (?:this|that|the))\b)"
)

_CONVENTIONS = _cues(
    "convention",
    ("none", rf"{_URGE}{_EVER} (?:use (?!caution|care|common sense)|prefer |(?={_CODE_WORK}))"),
    ("hint", rf"{_URGE}{_EVER} (?={WORK})"),
    ("clear", rf"(?:please |you must |you should )?{_EVER} (?!{_NO_ORDER})"),
    ("hint", r"i (?:always (?:use|prefer|want)|(?:strongly |generally |much )?prefer(?! to (?:not|wait|see|talk))) "),
    ("hint", rf"(?:we )?(?:generally |strongly )?prefer (?=.+(?:{_CONTRAST}| to |{_THROUGHOUT}))|we prefer "),
    ("none", rf"{_HENCEFORTH},? {_URGE}{_ANY_RULE}{_CHOOSE}"),
    ("hint", rf"{_HENCEFORTH},? {_URGE}{_ANY_RULE}(?={WORK})"),
    ("hint", rf"{_HENCEFORTH},? (?=(?:all|every|each|no) |(?:\S+ ){{1,4}}(?:must|should|go|goes|live|need)\b)"),
    ("hint", rf"{_URGE}{_ANY_RULE}(?={WORK}.* {_HENCEFORTH})"),
    ("none", rf"{_URGE}{_ANY_RULE}use (?=.*{_THROUGHOUT})"),
    ("hint", rf"{_URGE}{_ANY_RULE}(?=(?:avoid|follow|name|indent) .*{_THROUGHOUT})"),
    ("none", r"(?:don't|do not) use (?=[^,]+, always use )"),
    ("clear", r"we use (?=(?!the |it |that |this )\S+(?: \S+)? for (?!this|that|it\b))"),
    ("hint", rf"{_THROUGHOUT},? (?:we |please )?{_ANY_RULE}(?={WORK})"),
    ("hint", rf"we (?:only use|use only) |we use (?=.+{_CONTRAST})|we (?=(?:name|prefix|indent) )"),
    ("hint", rf"{_NAMES_A_RULE} is(?::| to| that) "),
    ("hint", rf"(?=our ){_NAMES_A_RULE} is (?!(?:not|\w+ed|an?|too|so|very|still|under)\b)"),
    ("none", r"(?:new |house |project |team )?(?:convention|rule): |by convention,? "),
    ("hint", rf"(?!the )(?={_NOUN}{{1,5}}(?:must|should) (?:always|never) (?!{_A_GUESS}))"),
    ("hint", rf"(?:all|every|each|any) (?={_NOUN}{{1,5}}(?:must|ha(?:s|ve) to|should) (?!{_A_GUESS}))"),
    ("hint", rf"(?!the )(?={_NOUN}{{1,3}}(?<=s )must (?!{_A_GUESS}))"),
)

_WE = r"(?:we|(?:the |our )?team)(?:'ve| have| has)? (?:(?:all|finally|just|ultimately|eventually|also|now|already) )?"
_I = r"i(?:'ve| have)? (?:(?:finally|just|ultimately|eventually|also) )?"
_ERRAND = any_of(
    """ask call_it check debug dig discuss grab have investigate leave look meet open pair postpone read rerun re-run
    revisit see sleep start_(?:by|with) take talk think try wait"""
)
_REBUILD = any_of("deprecate disable implement pin replace rewrite vendor")
_DESIGN = rf"{_REBUILD}|{any_of('build drop keep model move put remove split store wrap')}"
_CHOSE = (
    r"(?:chose(?:n)?|opted (?:for|to)|settled on|(?:went|gone) with|standardi[sz]ed on|decided (?:on|against))"
    r"(?! (?:him|her|them|you|me|(?:the|a) (?:wrong|bad))\b)"
)

_DECISIONS = _cues(
    "decision",
    ("none", rf"(?:{_WE}|{_I})?decided (?:(?:not )?to (?:not )?|(?:that )?we(?:'ll| will) ){_CHOOSE}"),
    ("none", rf"{_WE}(?:agreed|decided|opted) (?:not )?to (?:{_CHOOSE}|(?={_CODE_WORK}|{_REBUILD}))"),
    ("hint", rf"(?:{_WE})?decided (?:(?:not )?to (?!{_ERRAND})|that |we(?:'ll| will) )"),
    ("clear", rf"{_I}decided (?:not )?to (?={_DESIGN}|{_CODE_WORK})"),
    ("hint", rf"{_WE}(?:agreed (?:(?:not )?to (?!{_ERRAND})|that |on )|{_CHOSE} (?!to {_ERRAND}))"),
    ("clear", rf"(?:{_I})?{_CHOSE} (?!to {_ERRAND})"),
    ("none", rf"{_WE}(?:{_CHOSE}|picked) (?=.+{_CONTRAST})"),
    ("hint", r"(?:(?:final )?decision(?: made)?|decided): "),
    ("hint", r"(?:the|our|my) (?:final )?decision (?:is|was(?: made)?)(?::| to| that) "),
    ("hint", r"we(?:'re| are) (?:going|sticking) with |we(?:'ll| will) (?:go|stick) with "),
    ("hint", r"let's (?:go|stick) with (?=.+ for )"),
    ("hint", r"we made the (?:call|decision) to |we no longer support "),
    ("hint", r"we(?:'re| are) standardi[sz]ing on |we ended up (?:using|going with|choosing) "),
    ("none", rf"(?:we(?:'ll| will|'re going to| are going to)|let's) {_CHOOSE} (?=.+(?:{_CONTRAST}|because ))"),
    ("none", rf"(?:we now (?:use|prefer)|now we use|we(?:'re| are) now using) (?=.+{_CONTRAST})"),
    ("none", rf"we(?: use|(?:'re| are) using) (?=.+ now,? ?{_CONTRAST}|.+{_CONTRAST}.+ now\b)"),
    ("hint", rf"we now (?:use |(?={WORK}.+{_CONTRAST}))|we(?:'re| are) now using "),
    ("hint", rf"(?:{_WE}(?:switched|migrated)|we(?:'re| are) (?:switching|migrating)) (?=(?:.+ )?(?:from|to) )"),
    ("clear", rf"(?:{_WE}moved|we(?:'re| are) moving) (?=(?:.+ )?from .+ to |(?:away from|off) )"),
    ("hint", rf"{_WE}(?:replaced (?=.+ with )|(?:dropped|ditched) (?=.+ (?:for|in favou?r of) ))"),
    ("none", r"we used to use (?=.+ but (?:now we|we now) use )"),
    ("none", rf"we no longer use |{_WE}stopped using |we (?:don't|do not) use (?=.+ any ?more)"),
)

_TROUBLE = r"(?:(?:real|actual|underlying|root) )*(?:issue|problem|bug|cause|culprit)"
_CURE = r"(?:fix|solution|workaround|trick)"
_DENIED = r".*(?:n't|\b(?:not|never|if|when|no|none|must|should|can|why))\b.*"
_WHICH = r"(?: here| (?:with|in|of|for|behind) (?:\S+ ){0,4}?\S+)?"
_NO_EXPLANATION = any_of(
    r"""not never neither still already also just_as back gone there here open a_(?:duplicate|bit|lot|pain|nightmare)
    hard easy simple trivial tricky weird strange unclear unknown obvious serious minor worse bigger harder easier more
    less very really so too pretty quite only present on intermittent (?!caused|related|mismatched)\w+ed found known
    \w+ble (?:that_)?(?:i|you) (?:that_)?we_(?:don't|do_not|have_no|can't)"""
)
_EXPLAINS = any_of("that an? the our its in with caused_by due_to because")
_BROKE = any_of(
    "fail(?:s|ed|ing)? crash(?:es|ed|ing)? hangs? hung broke breaks? time[sd]_out leak(?:s|ed|ing)? flaky slow"
)

_FINDINGS = _cues(
    "finding",
    ("hint", rf"(?:the )?{_TROUBLE}{_WHICH} (?:was|turned out to be) (?!{_NO_EXPLANATION})(?={_EXPLAINS}|`)"),
    ("none", rf"(?:the )?{_TROUBLE}{_WHICH} was (?:caused by|due to) "),
    ("clear", r"(?:(?:we|i) )?(?:tracked|traced|narrowed) (?:it|this|the \w+) (?:down |back )?to "),
    ("clear", rf"(?:the )?{_TROUBLE}{_WHICH} (?:was|turned out to be) (?!{_NO_EXPLANATION}|\w+ (?:to|for|by|when) )"),
    ("clear", rf"(?=the {_NOUN}{{1,3}}(?:was due to|came down to) )"),
    ("hint", rf"(?:the )?(?:root cause|culprit){_WHICH}(?: is|:) (?!{_NO_EXPLANATION})"),
    ("hint", rf"the {_CURE}{_WHICH} (?:was|is) (?:to |(?!{_NO_EXPLANATION})(?=\w+ing \S+ \S))"),
    ("clear", r"(?:(?:as )?it )?turn(?:s|ed) out,? (?:that )?(?!i |you |to be |fine|well|great|ok)"),
    ("clear", r"(?:(?:we|i)(?:'ve| have)? )?(?:found(?: out)?|discovered|learned|figured out) that (?!i |you )"),
    ("clear", rf"(?=(?:\S+ ){{1,8}}(?:was|were|is|are) (?:being )?caused by )(?!{_DENIED} caused by)"),
    ("clear", rf"(?!i |you |we )(?=(?:\S+ ){{1,7}}{_BROKE}(?: \S+){{0,5}} because )(?!{_DENIED} because)"),
    ("hint", r"(?:finding|gotcha|lesson learned): "),
)

CUES = [*_DECISIONS, *_CONVENTIONS, *_FINDINGS]
