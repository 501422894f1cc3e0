"""What stands around a cue: the lead-in, the reason, and wordings that cast doubt on it."""

from cortexd.common.lazy_regex import regex
from cortexd.memories.extraction.vocabulary import any_of

FILLER = regex(
    r"(?:(?:ok(?:ay)?|so|and|but|also|well|yes|yeah|yep|no|nope|right|alright|great|good|thanks|oh|ah|aha|actually|btw|fyi"
    r"|anyway|again|note|important|reminder|remember(?! to| this| that for| for)|update(?=[:,])"
    r"|one more thing|for the record|by the way|to be clear"
    r"|(?:please )?remember(?: this| that)?(?: for (?:next time|the future|later))?(?=:)|wrong(?=[,.!])|nah"
    r"|heads up|(?:just )?so you know|for future reference|keep in mind|in the end|as discussed"
    r"|found it|got it|interesting|change of plans?|(?:we|i) changed (?:our|my) minds?)"
    r"(?: that)?\b[\s,:!—–-]+)*"
)
"""Matches the filler words that people start with, and that a memory leaves out."""

SETTING = regex(
    r"(?:(?:in|for|on|when|whenever|before|after|across|inside|during|with|as of|starting) [^,]{2,80},"
    r"|(?:in|for|after) (?:\S+ ){1,5}?(?=we |always |never )"
    r"|yesterday,?|last (?:week|sprint),?|this morning,?) ?"
)
"""Matches where or when a statement applies. A memory keeps that."""

CLAUSE_BREAK = regex(r", (?:but|and|so) |; | [—–-]+ |[—–]|: ")

REASON = regex(
    r",? \(?(?:(?:mainly|mostly|simply|just|partly) )?(?:because(?! of)|since(?! \d| last| then| v\d)|given that) "
    r"|,? (?=because of |due to |so that |in order to )|, (?:as|so) "
    r"|(?<!decided)(?<!agreed)(?<!is)(?<!not),? (?=to (?:avoid|prevent|reduce) )"
)
REASON_AHEAD = regex(r"(?:because|since|given that) ([^,]{5,200}), ")
REASON_AFTERWARDS = regex(
    r"(?i)(?:(?:that's|that is|this is|mainly|mostly) )?because "
    r"|(?:the (?:main )?reason (?:is|was|being)(?: that)?|reason:|rationale:|why:) "
)

DOUBT = regex(
    r"\b"
    + any_of(
        r"""maybe perhaps probably possibly might could would may (?:i|we|you)'d(?!_like_you) seems? seemed apparently
        likely presumably supposedly allegedly hypothetically in_theory ideally suppose imagine assuming whether or_not
        tentatively (?:i|we)_(?:think|thought|guess|wonder|assume|suspect|believe|wish|hope|doubt|bet) not_sure unsure
        says said told_(?:me|us) according_to claims? claimed recommends suggests insists argues wrote for_example
        (?<!is_)(?<!are_)(?<!be_)used_to(?!.*_but_.*now) back_then originally initially at_first years_ago
        (?:my|our)_(?:old|last|previous|former)_(?:job|company|team|employer|place|project) for_now this_time this_once
        today tonight for_the_moment temporarily right_now for_the_time_being
        for_this_(?:one|pr|commit|task|run|demo|session|step|example|exercise|ticket) kidding joking lol haha jk myth
        bad_advice not_true (?:but|then)_(?:\w+_)?changed then_(?:we_)?reverted
        but_(?:that|it)_(?:wasn't|was_not|isn't)"""
    )
    + r"| /s$"
)
CONDITION = regex(r"\b(?:if|unless|until|once|in case)\b")
UNREAL_CONDITION = regex(r"\bif (?:\S+ ){1,3}(?:were|had|ever)\b|\buntil (?:i|we|tomorrow)\b")
QUESTION = regex(
    r".*(?:\?|\bor (?:was|is|did|do|does|should|am|are) (?:it|we|that|i)\b|, (?:\w+n't \w+|right|no)$)"
    r"|(?:why|how|what|which|who|where)\b"
    r"|(?:do|does|did|should|shall|can|is|are|was|were|ha(?:ve|s)|will)(?:n't)? (?:we|i|you|it|they?|that|this|there)\b"
)
POINTS_ELSEWHERE = regex(
    r"(?:\S+ )?(?:it|that|this|them|those|these|(?:that|this|the other) (?:one|way|approach)|option \w+|plan \w"
    r"|(?:the|your) (?:first|second|third|last|latter|former|other)(?: one| option| approach| idea| suggestion)?"
    r"|your (?:\w+ )?(?:approach|idea|suggestion|plan|judge?ment)|the following)(?: again| then| instead)?\W*$"
)
"""Matches an object, such as "that", which only the conversation around it could name."""

LABEL = regex(r".*\b(?:things?|notes?|rules?|conventions?|decided|decision|settled|official|remember|nit|feedback|tip)")
"""What may stand before a colon without making the rest somebody else's words."""
