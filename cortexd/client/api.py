"""The typed Python client. `make docs` writes this file from the method table, so do not edit it."""

# fmt: off
from collections.abc import Mapping, Sequence
from typing import Any

from cortexd import wire
from cortexd.client.base import AnyPath, BaseClient


class Client(BaseClient):
    """A connection to one palace's daemon. Each method returns what `cortex --json` prints, or raises `CortexError`."""

    def about(self, path: AnyPath, *, limit: int = 14) -> wire.About:
        """What is known of a file or folder, through renames: memories, fixes, conversations and commits."""
        return self._forward(Client.about, locals())

    def context(self, prompt: str | None = None, *, budget: int | None = None, wing: str | None = None,
            cwd: AnyPath | None = None) -> wire.Context:
        """What an agent should be told now, from `wing` or the project of `cwd` alone. `text` may be empty."""
        return self._forward(Client.context, locals())

    def told(self, *, conversation: str | None = None, wing: str | None = None, limit: int = 200) -> wire.Told:
        """What agents were told unasked, newest first. The start of a `conversation` id will do."""
        return self._forward(Client.told, locals())

    def recent(self, *, since: str | None = None, wing: str | None = None, limit: int = 10,
            cwd: AnyPath | None = None) -> wire.Recent:
        """The last conversations of `wing`, or of the project of `cwd`, newest first."""
        return self._forward(Client.recent, locals())

    def hook(self, event: Mapping[str, Any], *, id: str | None = None, until: float | None = None,
            seconds: float | None = None, happened_at: float | None = None,
            agent: wire.AgentName | None = None) -> wire.Hooked:
        """Takes a hook event of `agent`, by default Claude Code, and gives the `text` to tell it, which may be
        empty."""
        return self._forward(Client.hook, locals())

    def ping(self) -> wire.Identity:
        """Says which daemon this is."""
        return self._forward(Client.ping, locals())

    def status(self, *, cwd: AnyPath | None = None) -> wire.Status:
        """The dashboard's figures. `pending` is 0 once everything is fully indexed. `identity` is that of `cwd`."""
        return self._forward(Client.status, locals())

    def reload(self) -> wire.Reloaded:
        """Reads the config again. A broken file is an error, and the old settings stay."""
        return self._forward(Client.reload, locals())

    def health(self, *, repair: bool = False) -> wire.Health:
        """Checks the store, the index, the backups and more. With `repair`, mends what it can and checks again."""
        return self._forward(Client.health, locals())

    def dmn_status(self, *, limit: int = 5, offset: int = 0) -> wire.DmnStatus:
        """The schedules, the job that is running, and the record of the last runs, newest first."""
        return self._forward(Client.dmn_status, locals())

    def dmn_run(self, name: wire.RunName | None = None, *, due: bool = False, dry_run: bool = False) -> wire.Runs:
        """Runs a schedule or one job now, or with `due` the schedules whose time has passed."""
        return self._forward(Client.dmn_run, locals())

    def report(self, week: str | None = None) -> wire.ShownReport:
        """The report of a week such as 2026-W07, or else the newest. Before the first, it gives one that is not
        saved."""
        return self._forward(Client.report, locals())

    def report_list(self) -> wire.Reports:
        """Lists the weekly reports, newest first."""
        return self._forward(Client.report_list, locals())

    def trends(self, *, days: int = 90) -> wire.Trends:
        """The last `days`, oldest first: the drawers by when they were written, and what each weekly report found."""
        return self._forward(Client.trends, locals())

    def evolve(self, error: str, *, command: str | None = None, cause: str | None = None, fix: str | None = None,
            files: Sequence[AnyPath] | None = None, conversation: str | None = None, did_not_help: bool = False,
            by_agent: bool | None = None, wing: str | None = None, cwd: AnyPath | None = None) -> wire.Evolved:
        """Logs one occurrence of an error, and files it under a pattern."""
        return self._forward(Client.evolve, locals())

    def fix(self, error: str, *, command: str | None = None, wing: str | None = None,
            cwd: AnyPath | None = None) -> wire.Fixes:
        """The known fixes for an error, best first, or none when unsure. It stores nothing, and runs nothing."""
        return self._forward(Client.fix, locals())

    def observe(self, conversation: str, *, command: str | None = None, file: AnyPath | None = None,
            outcome: wire.Outcome = "passed", output: str = "", before: str = "", after: str = "",
            id: str | None = None, agent: str | None = None, cwd: AnyPath | None = None) -> wire.Observed:
        """Tells of one step of an agent: a `command` with its `output`, or an edit of a `file` from `before` to
        `after`."""
        return self._forward(Client.observe, locals())

    def evolve_review(self, *, wing: str | None = None, state: wire.PatternState | None = None,
            limit: int | None = None, offset: int = 0) -> wire.Review:
        """All patterns or those in a `state`, those of the most conversations first."""
        return self._forward(Client.evolve_review, locals())

    def kg_add(self, subject: str, predicate: str, object: str, *, valid_from: str | None = None,
            valid_to: str | None = None, wing: str | None = None, cwd: AnyPath | None = None) -> wire.FactsWritten:
        """Stores a fact. `conflicts` lists other values that hold at the same time, each with the command that ends
        one."""
        return self._forward(Client.kg_add, locals())

    def kg_invalidate(self, subject: str, predicate: str, object: str, *, at: str | None = None,
            replace: str | None = None, wing: str | None = None, cwd: AnyPath | None = None) -> wire.FactsWritten:
        """Ends a fact now or `at` a date. `replace` is the object that holds from then on."""
        return self._forward(Client.kg_invalidate, locals())

    def kg_update(self, id: str, *, subject: str | None = None, predicate: str | None = None, object: str | None = None,
            valid_from: str | None = None, valid_to: str | None = None) -> wire.FactsWritten:
        """Mends a fact that was never true as it is stored, and keeps its id. An empty date removes that date."""
        return self._forward(Client.kg_update, locals())

    def kg_query(self, entity: str, *, as_of: str | None = None, wing: str | None = None) -> wire.Facts:
        """The facts that hold now, or held `as_of` a date, with `entity` on either side."""
        return self._forward(Client.kg_query, locals())

    def kg_timeline(self, entity: str | None = None, *, wing: str | None = None, limit: int | None = None,
            offset: int = 0, newest_first: bool = False, during: str | None = None) -> wire.Timeline:
        """All facts, or those about `entity`, by their start. `total` counts them, whatever the `limit`."""
        return self._forward(Client.kg_timeline, locals())

    def kg_changes(self, since: str, *, until: str | None = None, wing: str | None = None) -> wire.FactChanges:
        """What began or ended from the start of `since` to the end of `until`, or to now."""
        return self._forward(Client.kg_changes, locals())

    def kg_conventions(self, *, category: wire.Category | None = None, wing: str | None = None, all_wings: bool = False,
            cwd: AnyPath | None = None) -> wire.Memories:
        """The conventions in force in `wing`, or in the project of `cwd`, the most often stated first."""
        return self._forward(Client.kg_conventions, locals())

    def forget(self, id: str | None = None, *, source: AnyPath | None = None, wing: str | None = None,
            dry_run: bool = False, purge: bool = False) -> wire.Changed:
        """Forgets one drawer, those of a file or folder, or a wing. No remine brings them back."""
        return self._forward(Client.forget, locals())

    def guard_add(self, command: str, reason: str, *, wing: str | None = None,
            cwd: AnyPath | None = None) -> wire.GuardChange:
        """Denies `command` to the agents of `wing`, or of the project of `cwd`, and tells them `reason`."""
        return self._forward(Client.guard_add, locals())

    def guard_list(self, *, wing: str | None = None) -> wire.Guards:
        """The guards of all projects or of one, with how often each has fired."""
        return self._forward(Client.guard_list, locals())

    def guard_remove(self, id: str) -> wire.GuardChange:
        """Removes a guard."""
        return self._forward(Client.guard_remove, locals())

    def backup(self, *, note: str | None = None, full: bool = False) -> wire.Backup:
        """Makes a backup that is kept until it is pruned by id. A `full` one needs no other."""
        return self._forward(Client.backup, locals())

    def backup_before_setup(self) -> wire.Backups:
        """Makes the automatic backup that `cortex setup` begins with, and lists it. None is made if nothing has
        changed."""
        return self._forward(Client.backup_before_setup, locals())

    def backup_list(self) -> wire.Backups:
        """Lists the backups, newest first."""
        return self._forward(Client.backup_list, locals())

    def backup_verify(self, id: str | None = None) -> wire.Verified:
        """Checks one backup, or all, against the checksums, and restores the newest good one on trial."""
        return self._forward(Client.backup_verify, locals())

    def backup_prune(self, ids: Sequence[str] | None = None, *, dry_run: bool = False) -> wire.Pruned:
        """Removes the backups that are named, or else those past the retention limits. Never the last good one."""
        return self._forward(Client.backup_prune, locals())

    def rollback(self, id: str | None = None, *, dry_run: bool = False) -> wire.RolledBack:
        """Returns the whole palace to a backup, or to the moment before an operation. The default is the newest."""
        return self._forward(Client.rollback, locals())

    def history(self, *, limit: int = 20, offset: int = 0, ids: Sequence[str] | None = None,
            query: str | None = None) -> wire.History:
        """Lists operations, newest first: all, or those with these whole `ids`."""
        return self._forward(Client.history, locals())

    def history_show(self, operation: str, *, limit: int = 20) -> wire.OperationDetail:
        """One operation, with up to `limit` of the drawers that it touched and as many links, as they are now."""
        return self._forward(Client.history_show, locals())

    def in_words(self, texts: Sequence[str]) -> wire.Texts:
        """Summaries and notices with each drawer's name in the place of its id. Commands in them stay as they are."""
        return self._forward(Client.in_words, locals())

    def undo(self, operation: str | None = None) -> wire.Changed:
        """Reverses one operation and keeps the later ones. The default is the newest that is in force."""
        return self._forward(Client.undo, locals())

    def promote(self, pattern: str, *, to: AnyPath | None = None, text: str | None = None, force: bool = False,
            dry_run: bool = False, cwd: AnyPath | None = None, guard: bool = False,
            command: str | None = None) -> wire.Promoted:
        """Writes a pattern, a memory or `text` into the file `to` or the instruction file of `cwd`. Ask the user
        first."""
        return self._forward(Client.promote, locals())

    def demote(self, rule: str, *, dry_run: bool = False, cwd: AnyPath | None = None) -> wire.RuleChange:
        """Takes a rule out of its file, and dismisses its pattern or memory, whose id it has."""
        return self._forward(Client.demote, locals())

    def identity(self, *, cwd: AnyPath | None = None) -> wire.Instructions:
        """The instruction files that agents load in `cwd`, imports included, against the budget in lines."""
        return self._forward(Client.identity, locals())

    def identity_slim(self, *, apply: bool = False, files: Sequence[AnyPath] | None = None, plan: str | None = None,
            cwd: AnyPath | None = None) -> wire.Slimmed:
        """Proposes what to move out of the instruction files, or out of these `files`, and with `apply` moves it."""
        return self._forward(Client.identity_slim, locals())

    def memory_add(self, kind: wire.MemoryKind, title: str, *, content: str | None = None,
            sections: Sequence[wire.Section] | None = None, rationale: str | None = None, status: str | None = None,
            category: wire.Category | None = None, wing: str | None = None, room: str | None = None,
            tags: Sequence[str] | None = None, importance: float | None = None, files: Sequence[AnyPath] | None = None,
            cwd: AnyPath | None = None, metadata: Mapping[str, Any] | None = None, from_agent: bool = False,
            replaces: str | None = None) -> wire.Written:
        """Stores a typed memory. The default wing is the project of `cwd`, where the files it names are looked for."""
        return self._forward(Client.memory_add, locals())

    def memory_update(self, id: str, *, kind: wire.MemoryKind | None = None, title: str | None = None,
            content: str | None = None, sections: Sequence[wire.Section] | None = None, rationale: str | None = None,
            status: str | None = None, category: wire.Category | None = None, wing: str | None = None,
            room: str | None = None, tags: Sequence[str] | None = None, importance: float | None = None,
            files: Sequence[AnyPath] | None = None, stale: bool | None = None, accepted: bool | None = None,
            refresh_files: bool = False, cwd: AnyPath | None = None, metadata: Mapping[str, Any] | None = None,
            replace_sections: bool = False) -> wire.Written:
        """Changes what is given, and keeps the id. A section replaces the one with its label; an empty one removes
        it."""
        return self._forward(Client.memory_update, locals())

    def memory_remove(self, id: str, *, hard: bool = False, dry_run: bool = False) -> wire.Changed:
        """Marks a memory stale, or with `hard` forgets it."""
        return self._forward(Client.memory_remove, locals())

    def memory_decay(self, *, days: int = 180, wing: str | None = None, dry_run: bool = False) -> wire.Decayed:
        """Marks stale the memories that were not used for `days`, or with 0 not today. Pinned ones are spared."""
        return self._forward(Client.memory_decay, locals())

    def memory_show(self, id: str, *, peek: bool = False) -> wire.MemoryDetail:
        """One memory, whole, with its links. This is an access, unless it is a `peek`."""
        return self._forward(Client.memory_show, locals())

    def memory_list(self, *, kind: wire.MemoryKind | None = None, tags: Sequence[str] | None = None,
            status: str | None = None, wing: str | None = None, stale: bool = False, limit: int = 50,
            offset: int = 0) -> wire.Memories:
        """Lists memories, newest first. `total` counts all that pass the filters."""
        return self._forward(Client.memory_list, locals())

    def memory_query(self, query: str, *, kind: wire.MemoryKind | None = None, tags: Sequence[str] | None = None,
            status: str | None = None, wing: str | None = None, stale: bool = False, limit: int = 10) -> wire.Memories:
        """As `search`, but among memories alone, and each one whole."""
        return self._forward(Client.memory_query, locals())

    def memory_link(self, from_id: str, to_id: str, type: wire.LinkType, *,
            metadata: Mapping[str, Any] | None = None) -> wire.Linked:
        """Links two drawers of any kind. It reads as a sentence: `from_id` depends_on `to_id`."""
        return self._forward(Client.memory_link, locals())

    def memory_unlink(self, from_id: str, to_id: str, type: wire.LinkType | None = None) -> wire.Changed:
        """Removes the link of that type, or all, from one drawer to another."""
        return self._forward(Client.memory_unlink, locals())

    def memory_graph(self, id: str | None = None, *, depth: int | None = None, wing: str | None = None,
            limit: int = 1000, linked: bool = False) -> wire.Graph:
        """Up to `limit` nodes: what is linked to `id`, up to `depth` links away, or else all memories or a wing's."""
        return self._forward(Client.memory_graph, locals())

    def memory_children(self, id: str, *, kind: wire.Kind | None = None, stale: bool = False) -> wire.Children:
        """What `id` contains, and its subtasks."""
        return self._forward(Client.memory_children, locals())

    def memory_extract(self, text: str | None = None, *, turns: Sequence[wire.Turn] | None = None,
            speaker: wire.Speaker = "user", conversation: str | None = None, wing: str | None = None,
            auto: bool = False, dry_run: bool = False, cwd: AnyPath | None = None) -> wire.Extracted:
        """Stores the conventions, decisions and findings of `turns`, or of a `text` that `speaker` starts."""
        return self._forward(Client.memory_extract, locals())

    def diary_add(self, text: str, *, wing: str | None = None, tags: Sequence[str] | None = None,
            cwd: AnyPath | None = None) -> wire.Written:
        """Writes a diary entry: a memory of the kind `diary`, with no title."""
        return self._forward(Client.diary_add, locals())

    def diary_list(self, *, wing: str | None = None, all_wings: bool = False, limit: int = 10,
            cwd: AnyPath | None = None) -> wire.Memories:
        """The newest diary entries of `wing`, or of the project of `cwd`."""
        return self._forward(Client.diary_list, locals())

    def add(self, text: str, *, wing: str | None = None, room: str | None = None, tags: Sequence[str] | None = None,
            importance: float | None = None, cwd: AnyPath | None = None) -> wire.Added:
        """Stores a memory. Without `wing` it goes to the project of `cwd`, or else to `general`."""
        return self._forward(Client.add, locals())

    def pin(self, id: str) -> wire.Changed:
        """Keeps a drawer fresh and important."""
        return self._forward(Client.pin, locals())

    def unpin(self, id: str) -> wire.Changed:
        """Lets a pinned drawer age again."""
        return self._forward(Client.unpin, locals())

    def project(self, wing: str, *, agent: wire.AgentName = "claude", limit: int = 10) -> wire.Project:
        """The briefing that `agent` would get now in a project, what it has learned, and its repeats by week."""
        return self._forward(Client.project, locals())

    def conversation(self, id: str, *, limit: int = 100, offset: int = 0, turn: str | None = None) -> wire.Conversation:
        """A conversation by its whole `id`. With the id of a drawer as `turn`, it gives the page that holds that."""
        return self._forward(Client.conversation, locals())

    def evidence(self, ids: Sequence[str], *, limit: int = 3) -> wire.Evidence:
        """For each whole id of a memory or a pattern, a turn from each of the last conversations that said or met
        it."""
        return self._forward(Client.evidence, locals())

    def review(self, *, all: bool = False, limit: int | None = None, wing: str | None = None) -> wire.ReviewList:
        """What waits for the user's word, most worth their time first: ten items, or with `all` the weak ones too."""
        return self._forward(Client.review, locals())

    def review_accept(self, id: str, *, text: str | None = None, everywhere: bool | None = None) -> wire.Changed:
        """Accepts an item, or any memory as a rule: in the words of `text`, and with `everywhere` for all projects."""
        return self._forward(Client.review_accept, locals())

    def dismiss(self, pattern: str) -> wire.Changed:
        """Stops an item of `review` or `told` for good. `pattern` is its id."""
        return self._forward(Client.dismiss, locals())

    def search(self, query: str, *, wing: str | None = None, room: str | None = None, source: AnyPath | None = None,
            layer: wire.Layer | None = None, kind: wire.Kind | None = None, tags: Sequence[str] | None = None,
            since: str | None = None, until: str | None = None, stale: bool = False, limit: int = 10,
            budget: int | None = None, min_score: float = 0, explain: bool = False, fold: bool = True,
            marks: bool = False, memories: bool = False, file: AnyPath | None = None) -> wire.SearchResult:
        """Finds drawers by meaning and by their words, best first."""
        return self._forward(Client.search, locals())

    def list(self, *, wing: str | None = None, room: str | None = None, source: AnyPath | None = None,
            layer: wire.Layer | None = None, kind: wire.Kind | None = None, tags: Sequence[str] | None = None,
            since: str | None = None, until: str | None = None, stale: bool = False, limit: int = 20,
            offset: int = 0) -> wire.Listing:
        """Lists drawers, newest first. `total` counts all that pass the filters."""
        return self._forward(Client.list, locals())

    def get(self, id: str, *, around: int = 1) -> wire.DrawerDetail:
        """One drawer, with its links, and `around` passages from before and after it."""
        return self._forward(Client.get, locals())

    def init(self, paths: Sequence[AnyPath] | None = None) -> wire.InitResult:
        """Fetches the model if it is missing, watches each path, and returns when all is indexed."""
        return self._forward(Client.init, locals())

    def watch(self, path: AnyPath, *, wing: str | None = None, layer: wire.SourceLayer | None = None, wait: bool = True,
            include_forgotten: bool = False, vectors: bool = True) -> wire.MineResult:
        """Adds a source, mines it and keeps it current. With `wait`, returns when it is fully indexed."""
        return self._forward(Client.watch, locals())

    def mine(self, path: AnyPath, *, wing: str | None = None, layer: wire.SourceLayer | None = None,
            dry_run: bool = False, include_forgotten: bool = False) -> wire.MineResult:
        """Mines a folder or file once, and returns when it is fully indexed."""
        return self._forward(Client.mine, locals())

    def remine(self, *, wing: str | None = None, full: bool = False) -> wire.MineResult:
        """Brings every source up to date, or those that feed `wing`. `full` reads unchanged files too."""
        return self._forward(Client.remine, locals())

    def sources(self) -> wire.Sources:
        """Lists the sources that are watched or were mined once."""
        return self._forward(Client.sources, locals())

    def unwatch(self, path: AnyPath, *, forget: bool = False, dry_run: bool = False) -> wire.Changed:
        """Removes a source. Its drawers stay unless `forget` is set."""
        return self._forward(Client.unwatch, locals())

    def pause(self, path: AnyPath | None = None) -> wire.Changed:
        """Stops reading the files of one project, or of all."""
        return self._forward(Client.pause, locals())

    def resume(self, path: AnyPath | None = None) -> wire.Changed:
        """Ends a pause and catches up."""
        return self._forward(Client.resume, locals())

    def sync_init(self, path: AnyPath, *, name: str | None = None,
            exclude: Sequence[str] | None = None) -> wire.SyncStarted:
        """Starts to sync through a new folder, and returns its key. No other call shows that."""
        return self._forward(Client.sync_init, locals())

    def sync_join(self, path: AnyPath, key: str, *, name: str | None = None,
            exclude: Sequence[str] | None = None) -> wire.Synced:
        """Joins the machines that sync through a folder. It returns when all that has come is found by keyword."""
        return self._forward(Client.sync_join, locals())

    def sync(self, *, resend: bool = False) -> wire.Synced:
        """Reads the folder and writes to it now, as the daemon does by itself. `resend` writes all that it knows
        anew."""
        return self._forward(Client.sync, locals())

    def sync_status(self) -> wire.SyncStatus:
        """The machines, when each was last heard from, and what waits."""
        return self._forward(Client.sync_status, locals())

    def sync_exclude(self, wing: str) -> wire.Synced:
        """Keeps a wing from being sent or received on this machine."""
        return self._forward(Client.sync_exclude, locals())

    def sync_include(self, wing: str) -> wire.Synced:
        """Lets an excluded wing sync again, with all that has changed in it meanwhile."""
        return self._forward(Client.sync_include, locals())

    def sync_leave(self, *, machine: str | None = None) -> wire.Synced:
        """Stops syncing and deletes the key. The memory stays. With `machine`, gives up that one instead."""
        return self._forward(Client.sync_leave, locals())

    def team_list(self) -> wire.Team:
        """The team's users, and its projects with their members."""
        return self._forward(Client.team_list, locals())

    def team_user_add(self, name: str, *, admin: bool = False, take_over: bool = False) -> wire.Token:
        """Adds a user. Only a hash of the `token` is kept, so it cannot be shown again."""
        return self._forward(Client.team_user_add, locals())

    def team_user_remove(self, name: str) -> wire.TeamChanged:
        """Removes a user, and sets their private palace aside. The fixes that they taught stay."""
        return self._forward(Client.team_user_remove, locals())

    def team_token_renew(self, name: str) -> wire.Token:
        """Gives a user a new token, in place of any old one. It opens their notes, so it takes the server's own
        socket."""
        return self._forward(Client.team_token_renew, locals())

    def team_token_revoke(self, name: str) -> wire.TeamChanged:
        """Locks a user out from their next request on. Their memories stay."""
        return self._forward(Client.team_token_revoke, locals())

    def team_project_add(self, name: str, members: Sequence[str] | None = None, *,
            take_over: bool = False) -> wire.TeamChanged:
        """Adds a project, or further `members` to one. Its name is the wing of its manuals and fixes."""
        return self._forward(Client.team_project_add, locals())

    def team_project_remove(self, name: str, members: Sequence[str] | None = None) -> wire.TeamChanged:
        """Takes `members` out of a project. With none given, removes the project and sets its palace aside."""
        return self._forward(Client.team_project_remove, locals())

    def export(self, path: AnyPath, *, wing: str | None = None, markdown: bool = False) -> wire.Exported:
        """Writes all drawers, or a wing's, to a file of JSON lines or to a new folder of Markdown."""
        return self._forward(Client.export, locals())

    def import_(self, path: AnyPath, *, made_by: wire.Maker = "cortexd", include_forgotten: bool = False,
            merge_wings: bool = False) -> wire.Imported:
        """Adds the drawers of an export, or of a MemPalace's folder, that are not here yet."""
        return self._forward(Client.import_, locals())

    def wing_list(self) -> wire.Wings:
        """The wings, with their projects' folders and remotes. `notices` propose merges."""
        return self._forward(Client.wing_list, locals())

    def wing_names(self, *, cwd: AnyPath | None = None) -> wire.WingNames:
        """Just the names of the wings that hold anything, which is quick."""
        return self._forward(Client.wing_names, locals())

    def wing_rename(self, old: str, new: str) -> wire.WingChange:
        """Renames a wing. Its project keeps the new name."""
        return self._forward(Client.wing_rename, locals())

    def wing_merge(self, wing: str, into: str) -> wire.WingChange:
        """Moves all of `wing` into another. From then on, their folders are one project."""
        return self._forward(Client.wing_merge, locals())
