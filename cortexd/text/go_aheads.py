"""Tells a go-ahead: an order to commit, push, merge, deploy or delete, or just to go on. No I/O.

It holds for the work at hand, so an agent that heard it in another conversation would act without leave.
"""

import re

from cortexd.common.lazy_regex import regex
from cortexd.text.terms import is_negated

_LEAD_IN = regex(
    r"(?:(?:ok(?:ay)?|now|then|also|and|so|next|just|yes|yeah|yep|sure|great|good|perfect|cool|nice|thanks|please|pls"
    r"|actually|first|finally|let'?s|let us|go ahead and|feel free to|(?:can|could|would|will) (?:you|we|u)"
    r"|i(?:'d| would)? (?:want|like|need) (?:you )?to|(?:make|be) sure (?:to|you|we|that you|that we)|remember to"
    r"|(?:don'?t|do not) forget to|(?:you|we) (?:should|must|need to|have to|can))\b[\s,.:!—–-]*)*",
    re.IGNORECASE,
)
_IN_ENGLISH = regex(
    r"(?:always )?(?:git |force[- ]?|auto-?|squash[- ](?:and )?)?"
    r"(?:commit|push|merge|deploy|delete|remove|drop|erase|wipe|destroy|discard|publish|release|ship|land|revert|reset"
    r"|rebase|amend|approve|tag|clean ?up|get rid of|prune|kill|roll (?:it )?(?:out|back)|send it)\b"
    r"(?! (?:messages?|conflicts?|notes?|notifications?|is|are|was|should|must)\b)"
    r"|(?:create|open|raise|submit|make|do|cut) (?:an? |the )?(?:\w+ )?(?:prs?|pull requests?|commits?"
    r"|releases?|branch)\b"
    r"(?! (?:messages?|notes?|templates?|descriptions?|names?))"
)
_IN_OTHER_LANGUAGES = regex(
    r"merg|push|pushe|commit|comite|deploy|releas|\b(?:lösch|entfern|veröffentlich|zusammenführ|einchec|borr[ae]|bórr"
    r"|elimin|elimín|supprim|efface|fusion|fusión|desplieg|despliég|desplegar|déploi|déploy|publi[cqe]|pouss|sub[ea]\b"
    r"|súbe|apag|exclu[ai]|mescl|implant|cancell|unisci|rilasci|verwijder|usuń|scal|wdroż|wypchnij|birleştir|sil\b"
    r"|hapus|gabung|xóa|удал|слей|влей|залей|выкат|опубл)|комм?ит|пуш|мерд?ж|депло"
    r"|合[併并]|提交|推送|推上|部署|[發发][布佈]|上[線线]|[刪删][除掉]|マージ|コミット|プッシュ|デプロイ|リリース|削除"
    r"|머지|병합|커밋|푸시|배포|삭제"
)
_BEFORE_AN_OCCASION = regex(
    r"\b(?:vor|nach|bevor|bei|beim|jede[mnr]?|antes|después|depois|cada|avant|après|chaque|prima|ogni|voor|elke|przed"
    r"|перед|после|кажд\w+)\b(?: \S+){0,3} ?\w*$"
)
_AFTER_AN_OCCASION = regex(
    r"\w*[- ](?:nachricht|message|notes)|\s?(?:する|の|之|以|하기)?\s?(?:[前後后時时]|전|메시지|訊息|信息|メッセージ)"
)
_ENGLISH_WORD = regex(
    r"\b(?:the|and|this|that|it|with|for|before|after|when|you|we|your|our|every|each|of|is|are|from|run|use|update"
    r"|always|never|add|write|keep|check)\b"
)
_GOES_ON = regex(r"(?:continue|proceed|go on|go ahead|keep going|do it|retry|try again|thanks?|thank you|lgtm)\b")
_STEPS = regex(r"[.,;!\n]+\s*|\s(?:and|then)\s")
_LONGEST_CHARS = 200


def without_lead_in(clause: str) -> str:
    """A clause without the polite words and fillers before its verb."""
    lead_in = _LEAD_IN.match(clause := clause.replace("’", "'").strip())
    return clause[lead_in.end() if lead_in else 0 :]


def is_a_go_ahead(clause: str) -> bool:
    """Whether a clause orders such a step. To forbid one, or to name it as an occasion ("before a push"), is none."""
    bare = without_lead_in(clause).lower()
    if _IN_ENGLISH.match(bare):
        return True
    if _ENGLISH_WORD.search(bare) or is_negated(bare):
        return False
    return any(
        not (_BEFORE_AN_OCCASION.search(bare, 0, verb.start()) or _AFTER_AN_OCCASION.match(bare, verb.end()))
        for verb in _IN_OTHER_LANGUAGES.finditer(bare)
    )


def is_only_a_go_ahead(prompt: str) -> bool:
    """Whether a prompt starts with such a step, or thanks the agent, and so asks for no new work."""
    if len(prompt) > _LONGEST_CHARS:
        return False
    steps = [step for step in map(without_lead_in, _STEPS.split(prompt.lower())) if step]
    return is_a_go_ahead(steps[0]) if steps else bool(re.search(r"(?i)thank", prompt))


def only_goes_on(clause: str) -> bool:
    return bool(_GOES_ON.match(without_lead_in(clause).lower()))
