"""Which words speak of software, and of which side of it."""

from cortexd.common.lazy_regex import regex
from cortexd.text.terms import stem
from cortexd.wire import Category

_BY_CATEGORY: dict[Category, str] = {
    "security": """secret credential password token auth authentication authorization encrypt encryption sanitize
        escape injection xss csrf tls https permission vulnerability pii hash bcrypt eval parameterized security key""",
    "naming": "name naming prefix suffix camelcase snake_case kebab-case pascalcase uppercase lowercase plural",
    "documentation": "docstring doc document documentation readme changelog comment jsdoc adr",
    "testing": """test testing pytest unittest jest vitest mocha cypress playwright mock fixture coverage assert
        assertion tdd e2e snapshot stub flaky""",
    "style": """indent indentation tab space semicolon quote comma format formatting formatter prettier black style
        whitespace brace annotation hint const var f-string import export lint linter eslint ruff""",
    "architecture": """architecture layer module service microservice monolith interface component controller handler
        repository database db schema api endpoint rest graphql grpc queue cache event state inheritance composition
        singleton orm model route migration frontend backend""",
    "tooling": """npm pnpm yarn bun pip poetry uv conda cargo maven gradle make makefile docker git ci pipeline build
        deploy deployment branch commit rebase merge pr package dependency lockfile webpack vite terraform script
        release version venv virtualenv""",
}
# Words that mean something else as often, and so name a category without showing that software is meant.
_EVERYDAY = frozenset(
    """name key space style black make event state model route service rest release comment document quote hint
    escape permission secret layer build branch package poetry yarn bun cargo test commit mock composition
    alert button class command context data editor field host id job memory object page process race stream
    statement table type""".split()
)
_GENERAL = """
    adapter alert algorithm alias angular app argument array artifact async attribute await aws bash batch binary
    boolean broker browser bucket buffer bug bundle button byte callback cdn celery certificate checksum class cli
    client closure cluster code codebase column command compile compiler concurrency config configuration connection
    console constant constructor container context cookie cpu cron css csv cursor daemon dashboard data datetime
    deadlock debug decimal decorator dict diff directory disk django dns domain driver editor elasticsearch encoding
    enum env environment error exception expression extension fastapi field file firewall flag flask float folder
    framework function gateway generator github global golang header helper hook host hostname html http id immutable
    index input instance integer iterator java javascript job json kafka kernel kubernetes lambda latency library linux
    listener locale localhost lock log logger logging login loop macro master memcached memory method metric middleware
    mismatch mongo mongodb monorepo mutex mysql namespace network nginx node null object offset output overflow override
    page pagination parameter parser patch path payload plugin pointer pool port postgres postgresql process prod
    production promise prop protocol proxy python query rabbitmq race react recursion redirect redis redux refactor
    regex registry render replica repo request response retry ruby runtime rust scheduler sdk selector serializer server
    session shard shell socket sql sqlite ssh ssl stack staging statement stdout storage stream string struct stylesheet
    subprocess svelte syntax table tailwind template thread timeout timestamp timezone trace transaction tuple type
    typescript typo ui unicode upload url utc uuid validation variable vm vue webhook websocket widget worker workflow
    wrapper xml yaml
"""
_PRIVATE_LIFE = """
    beer birthday breakfast cake car cat child coffee dad dinner doctor dog drink eat family food friend garden gym
    holiday home hotel husband kid life love lunch mom money movie mum music office party pizza restaurant school
    sleep stairs sunscreen tea travel trip vacation walk wedding weekend wife
"""
_WORD = regex(r"[a-z][a-z0-9_-]*")
_CODE_LIKE = regex(
    r"`|\w_\w|\w\(\)|\w/\w+[/.]\w|\w/(?!\w)|[a-z]{2}\.[a-z]{2,4}\b|[a-z][A-Z]|\s--?[a-z]|\s\.[a-z]"
    r"|\b[A-Za-z]+\d|\w(?:\+\+|#)"
)
_MAY_BE_A_TOOL = regex(
    r"\b[A-Z]{2,}\b|[a-z]-[a-z]|\s(?!(?:\w+day|\w+ber|\w+uary|March|April|May|Ju(?:ne|ly)|August)\b)[A-Z][a-z]"
)


def any_of(words: str) -> str:
    """A pattern for one of the words. An underscore stands for a space."""
    return rf"(?:{'|'.join(word.replace('_', ' ') for word in words.split())})\b"


_CATEGORY_STEMS = {category: {*map(stem, words.split())} for category, words in _BY_CATEGORY.items()}
_SOFTWARE_STEMS = set(map(stem, _GENERAL.split())).union(*_CATEGORY_STEMS.values())
_PRIVATE_STEMS = set(map(stem, _PRIVATE_LIFE.split()))
_EVERYDAY_STEMS = set(map(stem, _EVERYDAY))


def _stems(text: str) -> list[str]:
    return [stem(word) for word in _WORD.findall(text.lower())]


def is_about_software(text: str) -> bool:
    known = _SOFTWARE_STEMS.intersection(_stems(text))
    return bool(_CODE_LIKE.search(text) or known - _EVERYDAY_STEMS or len(known) > 1)


def may_be_about_software(text: str) -> bool:
    return is_about_software(text) or bool(_SOFTWARE_STEMS.intersection(_stems(text)) or _MAY_BE_A_TOOL.search(text))


def is_small_talk(text: str) -> bool:
    return not (_PRIVATE_STEMS.isdisjoint(_stems(text)) or is_about_software(text))


def category_of(text: str) -> Category:
    """The category with the most words in the text. A tie goes to the narrower."""
    stems = _stems(text)
    counts = {category: sum(word in words for word in stems) for category, words in _CATEGORY_STEMS.items()}
    best = max(counts, key=lambda category: counts[category])
    return best if counts[best] else "other"
