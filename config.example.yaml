# Every key of config.yaml, with its default. You need no file at all; copy only what you change.
# The file is ~/.config/cortexd/config.yaml, or $CORTEX_HOME/config.yaml.
# `cortex daemon reload` applies changes.

version: 1 # the format of this file

embedding:
  # The default model, the absolute path of a folder, or (with the `models` extra) the name of any
  # sentence-transformers model. A change re-embeds everything in the background.
  model: all-MiniLM-L6-v2
  # onnx or sentence-transformers. auto takes onnx for the default model and for a folder with a model.onnx.
  backend: auto
  # The most cores to embed on; 0 is all. Background work uses half the machine at most.
  threads: 0

index:
  # A Chroma server to keep the vectors on, such as http://127.0.0.1:8000. Empty: in the palace's own folder.
  # A change rebuilds the index, and embeds nothing again.
  url: ""
  # Up to this many drawers, a search scans the palace. Only a larger one, or a server, has Chroma loaded (160 MB).
  scan_limit: 50000

mining:
  max_file_mb: 10 # a larger file is skipped; at most 200. Transcripts and chat exports may be of any size
  max_document_mb: 300 # the same for PDF, DOCX, HTML and notebooks, whose size is mostly pictures
  parser_seconds: 30 # for one step, such as a page; a whole file may take ten times that
  parser_memory_mb: 768 # for the process that parses them
  ignore: [] # patterns as in .gitignore, for every source
  commits: true # read the commit messages of the repositories in a source

watch:
  debounce_seconds: 0.1 # how long to wait for more changes before reading
  polling: false # look at intervals and not for events; network drives need this
  poll_seconds: 5

search:
  focus: true # also embed a question without the words that are everywhere, such as the name of the product
  weights:
    # These six are weighed against each other.
    meaning: 0.8 # similarity of the embeddings
    words: 1.0 # BM25 of the passage
    neighbours: 0.2 # meaning of the better of the passages before and after it
    lead: 0.2 # meaning and words of the first passage of its file
    document: 0.6 # BM25 of its whole file
    date: 0.3 # nearness to a date in the question, if there is one
    # These two are for talk.
    turns: 1.0 # how far the words of the turns around a turn count with its own; 0 to 1
    speaker: 0.3 # the share that a turn loses if the question names another speaker; 0 to 0.9
    reason: 0.3 # the share that code loses if the question asks why; a commit without a body loses half of it
    # These four are shares of the final score.
    exact: 0.5 # holding a rare identifier from the question; 0 to 1
    freshness: 0.03 # 0 to 0.5
    importance: 0.08 # 0 to 0.5
    layer: 0.3 # the most that a passage loses for being in the layer that a question is not about; 0 to 0.9

project_memory: # conventions, decisions and findings
  enabled: true # false: none is extracted, and `cortex context` leaves them out
  auto_extract: true # false: they are extracted only on request, and not by hooks, mining or `cortex memory extract --auto`
  diary: true # false: conversations get no diary entry, and so no handoff
  max_conventions: 100 # in each wing; past it, the weakest extracted ones are marked stale

context:
  budget: 1500 # tokens, when `cortex context` is given no --budget
  min_score: 0.25 # the search score from which a memory bears on the prompt
  tone: true # add a line of guidance for a frustrated, urgent, confused or satisfied prompt

evolution:
  learn: true # false: fixes come from `cortex evolve` alone, and not from transcripts or observed commands
  min_confidence: 0.4 # below it, a fix is not offered
  promote_after: 3 # the separate conversations after which a pattern is ready to become a rule

identity:
  budget_lines: 750 # for all instruction files that a project loads

dmn:
  # Cron lines, in local time. Sunday is 0 or 7.
  nightly: "0 3 * * *"
  weekly: "0 6 * * 0"
  decay_days: 180 # unused for so long, a memory is marked stale; after half of that it ranks a little lower
  skip: [] # jobs that these two leave out, such as [decay]

history:
  # An operation can be undone until either limit pushes it out.
  keep_days: 90
  max_operations: 10000

backups:
  # Which automatic backups stay. Those made by hand always do, and so does the last good one.
  keep_last: 10 # the newest ones
  keep_days: 30 # and, for this long, the last of each day and each one made before a rollback

team: # serve other people too; see docs/teams.md. A change takes `cortex daemon restart`
  listen: "" # HOST:PORT, such as 127.0.0.1:7700. Empty: no team, and no port is opened
  # Absolute paths of PEM files. Beyond loopback they are required. A reload reads the files again.
  certificate: ""
  key: "" # empty if the certificate's file holds it

log:
  level: info # debug, info, warning or error
