"""The typed Python client. `make docs` writes this file from the method table, so do not edit it."""

# fmt: off
from collections.abc import Mapping, Sequence
from typing import Any, cast

from cortexd import wire
from cortexd.client.base import AnyPath, BaseClient, here, or_from_environment


class Client(BaseClient):
    """A connection to one palace's daemon. Each method returns what `cortex --json` prints, or raises `CortexError`."""

    def context(self, prompt: str | None = None, *, budget: int | None = None, wing: str | None = None,
            cwd: AnyPath | None = None) -> wire.Context:
        """What an agent should be told now, from `wing` or the project of `cwd` alone. `text` may be empty."""
        return cast(wire.Context, self.call("context", prompt=prompt, budget=budget, wing=wing, cwd=here(cwd)))

    def hook(self, event: Mapping[str, Any], *, id: str | None = None, until: float | None = None,
            seconds: float | None = None, happened_at: float | None = None) -> wire.Hooked:
        """Takes a hook event of Claude Code's, and gives the `text` to tell the agent, which may be empty. An `id` that
        comes again is passed over. The caller is taken to have left after `until`, in seconds since 1970, or after
        `seconds`. An event that was kept for later brings `happened_at`, and gets no text."""
        return cast(wire.Hooked, self.call("hook", event=event, id=id, until=until, seconds=seconds,
            happened_at=happened_at))

    def ping(self) -> wire.Identity:
        """Says which daemon this is."""
        return cast(wire.Identity, self.call("ping"))

    def status(self, *, cwd: AnyPath | None = None) -> wire.Status:
        """The dashboard's figures. `pending` is 0 once everything is fully indexed. `identity` is that of `cwd`."""
        return cast(wire.Status, self.call("status", cwd=here(cwd)))

    def reload(self) -> wire.Reloaded:
        """Reads the config again. A broken file is an error, and the old settings stay."""
        return cast(wire.Reloaded, self.call("reload"))

    def health(self, *, repair: bool = False) -> wire.Health:
        """Checks the store, the index, the backups and more. With `repair`, mends what it can and checks again."""
        return cast(wire.Health, self.call("health", repair=repair or None))

    def dmn_status(self, *, limit: int = 5, offset: int = 0) -> wire.DmnStatus:
        """The schedules, the job that is running, and the record of the last runs, newest first."""
        return cast(wire.DmnStatus, self.call("dmn_status", limit=limit, offset=offset))

    def dmn_run(self, name: wire.RunName | None = None, *, due: bool = False, dry_run: bool = False) -> wire.Runs:
        """Runs a schedule or one job now, or with `due` the schedules whose time has passed. It waits for a run that is
        under way. A job that fails is reported, not raised."""
        return cast(wire.Runs, self.call("dmn_run", name=name, due=due or None, dry_run=dry_run or None))

    def report(self, week: str | None = None) -> wire.ShownReport:
        """The report of a week such as 2026-W07, or else the newest. Before the first, it gives one that is not
        saved."""
        return cast(wire.ShownReport, self.call("report", week=week))

    def report_list(self) -> wire.Reports:
        """Lists the weekly reports, newest first."""
        return cast(wire.Reports, self.call("report_list"))

    def trends(self, *, days: int = 90) -> wire.Trends:
        """The last `days`, oldest first: the drawers by when they were written, and what each weekly report found."""
        return cast(wire.Trends, self.call("trends", days=days))

    def evolve(self, error: str, *, command: str | None = None, cause: str | None = None, fix: str | None = None,
            files: Sequence[AnyPath] | None = None, conversation: str | None = None, did_not_help: bool = False,
            by_agent: bool | None = None, wing: str | None = None, cwd: AnyPath | None = None) -> wire.Evolved:
        """Logs one occurrence of an error, and files it under a pattern. With `did_not_help`, `fix` loses confidence,
        or else the fix that would be offered does. A fix that is given `by_agent` stays in its project unless it is a
        general command, and is never offered if it destroys something."""
        return cast(wire.Evolved, self.call("evolve", error=error, command=command, cause=cause, fix=fix, files=files,
            conversation=conversation, did_not_help=did_not_help or None, by_agent=or_from_environment(by_agent),
            wing=wing, cwd=here(cwd)))

    def fix(self, error: str, *, command: str | None = None, wing: str | None = None,
            cwd: AnyPath | None = None) -> wire.Fixes:
        """The known fixes for an error, best first, or none when unsure. It stores nothing, and runs nothing."""
        return cast(wire.Fixes, self.call("fix", error=error, command=command, wing=wing, cwd=here(cwd)))

    def observe(self, conversation: str, *, command: str | None = None, file: AnyPath | None = None,
            outcome: wire.Outcome = "passed", output: str = "", before: str = "", after: str = "",
            id: str | None = None, agent: str | None = None, cwd: AnyPath | None = None) -> wire.Observed:
        """Tells of one step of an agent: a `command` with its `output`, or an edit of a `file` from `before` to
        `after`. Fixes are learned from fail, change, pass. For a failure, `matches` are the fixes to offer. With the
        `id` that the transcript gives the tool call, a step counts once. `agent` keeps a subagent's steps apart."""
        return cast(wire.Observed, self.call("observe", conversation=conversation, command=command, file=file,
            outcome=outcome, output=output, before=before, after=after, id=id, agent=agent, cwd=here(cwd)))

    def evolve_review(self, *, wing: str | None = None, state: wire.PatternState | None = None,
            limit: int | None = None, offset: int = 0) -> wire.Review:
        """All patterns or those in a `state`, those of the most conversations first. `ready` are the ones among them
        that can become rules. `counts` has the number in each state."""
        return cast(wire.Review, self.call("evolve_review", wing=wing, state=state, limit=limit, offset=offset))

    def dismiss(self, pattern: str) -> wire.Changed:
        """Stops proposing a pattern as a rule. Its fix is still offered."""
        return cast(wire.Changed, self.call("dismiss", pattern=pattern))

    def kg_add(self, subject: str, predicate: str, object: str, *, valid_from: str | None = None,
            valid_to: str | None = None, wing: str | None = None, cwd: AnyPath | None = None) -> wire.FactsWritten:
        """Stores a fact. `conflicts` lists other values that hold at the same time, each with the command that ends
        one."""
        return cast(wire.FactsWritten, self.call("kg_add", subject=subject, predicate=predicate, object=object,
            valid_from=valid_from, valid_to=valid_to, wing=wing, cwd=here(cwd)))

    def kg_invalidate(self, subject: str, predicate: str, object: str, *, at: str | None = None,
            replace: str | None = None, wing: str | None = None, cwd: AnyPath | None = None) -> wire.FactsWritten:
        """Ends a fact now or `at` a date. `replace` is the object that holds from then on."""
        return cast(wire.FactsWritten, self.call("kg_invalidate", subject=subject, predicate=predicate, object=object,
            at=at, replace=replace, wing=wing, cwd=here(cwd)))

    def kg_query(self, entity: str, *, as_of: str | None = None, wing: str | None = None) -> wire.Facts:
        """The facts that hold now, or held `as_of` a date, with `entity` on either side."""
        return cast(wire.Facts, self.call("kg_query", entity=entity, as_of=as_of, wing=wing))

    def kg_timeline(self, entity: str | None = None, *, wing: str | None = None, limit: int | None = None,
            offset: int = 0, newest_first: bool = False) -> wire.Timeline:
        """All facts, or those about `entity`, by their start. `total` counts them, whatever the `limit`."""
        return cast(wire.Timeline, self.call("kg_timeline", entity=entity, wing=wing, limit=limit, offset=offset,
            newest_first=newest_first or None))

    def kg_changes(self, since: str, *, until: str | None = None, wing: str | None = None) -> wire.FactChanges:
        """What began or ended from the start of `since` to the end of `until`, or to now."""
        return cast(wire.FactChanges, self.call("kg_changes", since=since, until=until, wing=wing))

    def kg_conventions(self, *, category: wire.Category | None = None, wing: str | None = None, all_wings: bool = False,
            cwd: AnyPath | None = None) -> wire.Memories:
        """The conventions in force in `wing`, or in the project of `cwd`, the most often stated first."""
        return cast(wire.Memories, self.call("kg_conventions", category=category, wing=wing,
            all_wings=all_wings or None, cwd=here(cwd)))

    def forget(self, id: str | None = None, *, source: AnyPath | None = None, wing: str | None = None,
            dry_run: bool = False, purge: bool = False) -> wire.Changed:
        """Forgets one drawer, those of a file or folder, or a wing. No remine brings them back. `purge` also erases
        them from history and backups, for good."""
        return cast(wire.Changed, self.call("forget", id=id, source=source, wing=wing, dry_run=dry_run or None,
            purge=purge or None))

    def backup(self, *, note: str | None = None, full: bool = False) -> wire.Backup:
        """Makes a backup that is kept until it is pruned by id. A `full` one needs no other."""
        return cast(wire.Backup, self.call("backup", note=note, full=full or None))

    def backup_before_setup(self) -> wire.Backups:
        """Makes the automatic backup that `cortex setup` begins with, and lists it. None is made if nothing has
        changed."""
        return cast(wire.Backups, self.call("backup_before_setup"))

    def backup_list(self) -> wire.Backups:
        """Lists the backups, newest first."""
        return cast(wire.Backups, self.call("backup_list"))

    def backup_verify(self, id: str | None = None) -> wire.Verified:
        """Checks one backup, or all, against the checksums, and restores the newest good one on trial."""
        return cast(wire.Verified, self.call("backup_verify", id=id))

    def backup_prune(self, ids: Sequence[str] | None = None, *, dry_run: bool = False) -> wire.Pruned:
        """Removes the backups that are named, or else those past the retention limits. Never the last good one."""
        return cast(wire.Pruned, self.call("backup_prune", ids=ids, dry_run=dry_run or None))

    def rollback(self, id: str | None = None, *, dry_run: bool = False) -> wire.RolledBack:
        """Returns the whole palace to a backup, or to the moment before an operation. The default is the newest."""
        return cast(wire.RolledBack, self.call("rollback", id=id, dry_run=dry_run or None))

    def history(self, *, limit: int = 20, offset: int = 0, ids: Sequence[str] | None = None) -> wire.History:
        """Lists operations, newest first: all, or those with these whole `ids`."""
        return cast(wire.History, self.call("history", limit=limit, offset=offset, ids=ids))

    def history_show(self, operation: str, *, limit: int = 20) -> wire.OperationDetail:
        """One operation, with up to `limit` of the drawers that it touched and as many links, as they are now."""
        return cast(wire.OperationDetail, self.call("history_show", operation=operation, limit=limit))

    def undo(self, operation: str | None = None) -> wire.Changed:
        """Reverses one operation and keeps the later ones. The default is the newest that is in force."""
        return cast(wire.Changed, self.call("undo", operation=operation))

    def promote(self, pattern: str, *, to: AnyPath | None = None, text: str | None = None, force: bool = False,
            dry_run: bool = False, cwd: AnyPath | None = None) -> wire.RuleChange:
        """Writes a pattern's rule, or `text`, into the file `to` or the instruction file of `cwd`. Ask the user
        first."""
        return cast(wire.RuleChange, self.call("promote", pattern=pattern, to=to, text=text, force=force or None,
            dry_run=dry_run or None, cwd=here(cwd)))

    def demote(self, rule: str, *, dry_run: bool = False, cwd: AnyPath | None = None) -> wire.RuleChange:
        """Takes a rule out of its file, and dismisses its pattern. A rule has its pattern's id."""
        return cast(wire.RuleChange, self.call("demote", rule=rule, dry_run=dry_run or None, cwd=here(cwd)))

    def identity(self, *, cwd: AnyPath | None = None) -> wire.Instructions:
        """The instruction files that agents load in `cwd`, imports included, against the budget in lines."""
        return cast(wire.Instructions, self.call("identity", cwd=here(cwd)))

    def identity_slim(self, *, apply: bool = False, files: Sequence[AnyPath] | None = None, plan: str | None = None,
            cwd: AnyPath | None = None) -> wire.Slimmed:
        """Proposes what to move out of the instruction files, or out of these `files`, and with `apply` moves it. Given
        the `plan` of a proposal, it refuses if a file has changed since."""
        return cast(wire.Slimmed, self.call("identity_slim", apply=apply or None, files=files, plan=plan,
            cwd=here(cwd)))

    def memory_add(self, kind: wire.MemoryKind, title: str, *, content: str | None = None,
            sections: Sequence[wire.Section] | None = None, rationale: str | None = None, status: str | None = None,
            category: wire.Category | None = None, wing: str | None = None, room: str | None = None,
            tags: Sequence[str] | None = None, importance: float | None = None, files: Sequence[AnyPath] | None = None,
            cwd: AnyPath | None = None, metadata: Mapping[str, Any] | None = None) -> wire.Written:
        """Stores a typed memory. The default wing is the project of `cwd`, where the files it names are looked for."""
        return cast(wire.Written, self.call("memory_add", kind=kind, title=title, content=content, sections=sections,
            rationale=rationale, status=status, category=category, wing=wing, room=room, tags=tags,
            importance=importance, files=files, cwd=here(cwd), metadata=metadata))

    def memory_update(self, id: str, *, kind: wire.MemoryKind | None = None, title: str | None = None,
            content: str | None = None, sections: Sequence[wire.Section] | None = None, rationale: str | None = None,
            status: str | None = None, category: wire.Category | None = None, wing: str | None = None,
            room: str | None = None, tags: Sequence[str] | None = None, importance: float | None = None,
            files: Sequence[AnyPath] | None = None, stale: bool | None = None, accepted: bool | None = None,
            refresh_files: bool = False, cwd: AnyPath | None = None,
            metadata: Mapping[str, Any] | None = None) -> wire.Written:
        """Changes what is given, and keeps the id. A section replaces the one with its label; an empty one removes it.
        An empty `status` removes the status. `metadata` replaces all that was there."""
        return cast(wire.Written, self.call("memory_update", id=id, kind=kind, title=title, content=content,
            sections=sections, rationale=rationale, status=status, category=category, wing=wing, room=room, tags=tags,
            importance=importance, files=files, stale=stale, accepted=accepted, refresh_files=refresh_files or None,
            cwd=here(cwd), metadata=metadata))

    def memory_remove(self, id: str, *, hard: bool = False, dry_run: bool = False) -> wire.Changed:
        """Marks a memory stale, or with `hard` forgets it."""
        return cast(wire.Changed, self.call("memory_remove", id=id, hard=hard or None, dry_run=dry_run or None))

    def memory_decay(self, *, days: int = 180, wing: str | None = None, dry_run: bool = False) -> wire.Decayed:
        """Marks stale the memories that were not used for `days`, or with 0 not today. Pinned ones are spared."""
        return cast(wire.Decayed, self.call("memory_decay", days=days, wing=wing, dry_run=dry_run or None))

    def memory_show(self, id: str, *, peek: bool = False) -> wire.MemoryDetail:
        """One memory, whole, with its links. This is an access, unless it is a `peek`."""
        return cast(wire.MemoryDetail, self.call("memory_show", id=id, peek=peek or None))

    def memory_list(self, *, kind: wire.MemoryKind | None = None, tags: Sequence[str] | None = None,
            status: str | None = None, wing: str | None = None, stale: bool = False, limit: int = 50,
            offset: int = 0) -> wire.Memories:
        """Lists memories, newest first. `total` counts all that pass the filters."""
        return cast(wire.Memories, self.call("memory_list", kind=kind, tags=tags, status=status, wing=wing,
            stale=stale or None, limit=limit, offset=offset))

    def memory_query(self, query: str, *, kind: wire.MemoryKind | None = None, tags: Sequence[str] | None = None,
            status: str | None = None, wing: str | None = None, stale: bool = False, limit: int = 10) -> wire.Memories:
        """As `search`, but among memories alone, and each one whole."""
        return cast(wire.Memories, self.call("memory_query", query=query, kind=kind, tags=tags, status=status,
            wing=wing, stale=stale or None, limit=limit))

    def memory_link(self, from_id: str, to_id: str, type: wire.LinkType, *,
            metadata: Mapping[str, Any] | None = None) -> wire.Linked:
        """Links two drawers of any kind. It reads as a sentence: `from_id` depends_on `to_id`."""
        return cast(wire.Linked, self.call("memory_link", from_id=from_id, to_id=to_id, type=type, metadata=metadata))

    def memory_unlink(self, from_id: str, to_id: str, type: wire.LinkType | None = None) -> wire.Changed:
        """Removes the link of that type, or all, from one drawer to another."""
        return cast(wire.Changed, self.call("memory_unlink", from_id=from_id, to_id=to_id, type=type))

    def memory_graph(self, id: str | None = None, *, depth: int | None = None, wing: str | None = None,
            limit: int = 1000) -> wire.Graph:
        """Up to `limit` nodes: what is linked to `id`, up to `depth` links away, or else all memories or a wing's."""
        return cast(wire.Graph, self.call("memory_graph", id=id, depth=depth, wing=wing, limit=limit))

    def memory_children(self, id: str, *, kind: wire.Kind | None = None, stale: bool = False) -> wire.Children:
        """What `id` contains, and its subtasks."""
        return cast(wire.Children, self.call("memory_children", id=id, kind=kind, stale=stale or None))

    def memory_extract(self, text: str | None = None, *, turns: Sequence[wire.Turn] | None = None,
            speaker: wire.Speaker = "user", conversation: str | None = None, wing: str | None = None,
            auto: bool = False, dry_run: bool = False, cwd: AnyPath | None = None) -> wire.Extracted:
        """Stores the conventions, decisions and findings of `turns`, or of a `text` that `speaker` starts. Sending a
        turn `id` again, or else the same `conversation`, adds nothing. `auto` says that nobody asked for this call,
        which then does nothing in a paused project or if `project_memory.auto_extract` is false."""
        return cast(wire.Extracted, self.call("memory_extract", text=text, turns=turns, speaker=speaker,
            conversation=conversation, wing=wing, auto=auto or None, dry_run=dry_run or None, cwd=here(cwd)))

    def diary_add(self, text: str, *, wing: str | None = None, tags: Sequence[str] | None = None,
            cwd: AnyPath | None = None) -> wire.Written:
        """Writes a diary entry: a memory of the kind `diary`, with no title."""
        return cast(wire.Written, self.call("diary_add", text=text, wing=wing, tags=tags, cwd=here(cwd)))

    def diary_list(self, *, wing: str | None = None, all_wings: bool = False, limit: int = 10,
            cwd: AnyPath | None = None) -> wire.Memories:
        """The newest diary entries of `wing`, or of the project of `cwd`."""
        return cast(wire.Memories, self.call("diary_list", wing=wing, all_wings=all_wings or None, limit=limit,
            cwd=here(cwd)))

    def add(self, text: str, *, wing: str | None = None, room: str | None = None, tags: Sequence[str] | None = None,
            importance: float | None = None, cwd: AnyPath | None = None) -> wire.Added:
        """Stores a memory. Without `wing` it goes to the project of `cwd`, or else to `general`."""
        return cast(wire.Added, self.call("add", text=text, wing=wing, room=room, tags=tags, importance=importance,
            cwd=here(cwd)))

    def pin(self, id: str) -> wire.Changed:
        """Keeps a drawer fresh and important."""
        return cast(wire.Changed, self.call("pin", id=id))

    def unpin(self, id: str) -> wire.Changed:
        """Lets a pinned drawer age again."""
        return cast(wire.Changed, self.call("unpin", id=id))

    def search(self, query: str, *, wing: str | None = None, room: str | None = None, source: AnyPath | None = None,
            layer: wire.Layer | None = None, kind: wire.Kind | None = None, tags: Sequence[str] | None = None,
            since: str | None = None, until: str | None = None, stale: bool = False, limit: int = 10,
            budget: int | None = None, min_score: float = 0, explain: bool = False, fold: bool = True,
            marks: bool = False, memories: bool = False) -> wire.SearchResult:
        """Finds drawers by meaning and by their words, best first. Without `fold`, each copy is a result of its own.
        `marks` adds the start and end, in code points, of each place where a `text` holds a word of the query.
        `memories` adds the whole `memory` to each hit that is a passage of one."""
        return cast(wire.SearchResult, self.call("search", query=query, wing=wing, room=room, source=source,
            layer=layer, kind=kind, tags=tags, since=since, until=until, stale=stale or None, limit=limit,
            budget=budget, min_score=min_score, explain=explain or None, fold=fold, marks=marks or None,
            memories=memories or None))

    def list(self, *, wing: str | None = None, room: str | None = None, source: AnyPath | None = None,
            layer: wire.Layer | None = None, kind: wire.Kind | None = None, tags: Sequence[str] | None = None,
            since: str | None = None, until: str | None = None, stale: bool = False, limit: int = 20,
            offset: int = 0) -> wire.Listing:
        """Lists drawers, newest first. `total` counts all that pass the filters."""
        return cast(wire.Listing, self.call("list", wing=wing, room=room, source=source, layer=layer, kind=kind,
            tags=tags, since=since, until=until, stale=stale or None, limit=limit, offset=offset))

    def get(self, id: str, *, around: int = 1) -> wire.DrawerDetail:
        """One drawer, with its links, and `around` passages from before and after it."""
        return cast(wire.DrawerDetail, self.call("get", id=id, around=around))

    def init(self, paths: Sequence[AnyPath] | None = None) -> wire.InitResult:
        """Fetches the model if it is missing, watches each path, and returns when all is indexed."""
        return cast(wire.InitResult, self.call("init", paths=paths))

    def watch(self, path: AnyPath, *, wing: str | None = None, layer: wire.SourceLayer | None = None, wait: bool = True,
            include_forgotten: bool = False) -> wire.MineResult:
        """Adds a source, mines it and keeps it current. With `wait`, returns when it is fully indexed."""
        return cast(wire.MineResult, self.call("watch", path=path, wing=wing, layer=layer, wait=wait,
            include_forgotten=include_forgotten or None))

    def mine(self, path: AnyPath, *, wing: str | None = None, layer: wire.SourceLayer | None = None,
            dry_run: bool = False, include_forgotten: bool = False) -> wire.MineResult:
        """Mines a folder or file once, and returns when it is fully indexed."""
        return cast(wire.MineResult, self.call("mine", path=path, wing=wing, layer=layer, dry_run=dry_run or None,
            include_forgotten=include_forgotten or None))

    def remine(self, *, wing: str | None = None, full: bool = False) -> wire.MineResult:
        """Brings every source up to date, or those that feed `wing`. `full` reads unchanged files too."""
        return cast(wire.MineResult, self.call("remine", wing=wing, full=full or None))

    def sources(self) -> wire.Sources:
        """Lists the sources that are watched or were mined once."""
        return cast(wire.Sources, self.call("sources"))

    def unwatch(self, path: AnyPath, *, forget: bool = False, dry_run: bool = False) -> wire.Changed:
        """Removes a source. Its drawers stay unless `forget` is set."""
        return cast(wire.Changed, self.call("unwatch", path=path, forget=forget or None, dry_run=dry_run or None))

    def pause(self, path: AnyPath | None = None) -> wire.Changed:
        """Stops reading the files of one project, or of all."""
        return cast(wire.Changed, self.call("pause", path=path))

    def resume(self, path: AnyPath | None = None) -> wire.Changed:
        """Ends a pause and catches up."""
        return cast(wire.Changed, self.call("resume", path=path))

    def team_list(self) -> wire.Team:
        """The team's users, and its projects with their members."""
        return cast(wire.Team, self.call("team_list"))

    def team_user_add(self, name: str, *, admin: bool = False, take_over: bool = False) -> wire.Token:
        """Adds a user. Only a hash of the `token` is kept, so it cannot be shown again. A palace that is left under
        that name is given to them only with `take_over`, on the server's own socket."""
        return cast(wire.Token, self.call("team_user_add", name=name, admin=admin or None, take_over=take_over or None))

    def team_user_remove(self, name: str) -> wire.TeamChanged:
        """Removes a user, and sets their private palace aside. The fixes that they taught stay."""
        return cast(wire.TeamChanged, self.call("team_user_remove", name=name))

    def team_token_renew(self, name: str) -> wire.Token:
        """Gives a user a new token, in place of any old one. It opens their notes, so it takes the server's own
        socket."""
        return cast(wire.Token, self.call("team_token_renew", name=name))

    def team_token_revoke(self, name: str) -> wire.TeamChanged:
        """Locks a user out from their next request on. Their memories stay."""
        return cast(wire.TeamChanged, self.call("team_token_revoke", name=name))

    def team_project_add(self, name: str, members: Sequence[str] | None = None, *,
            take_over: bool = False) -> wire.TeamChanged:
        """Adds a project, or further `members` to one. Its name is the wing of its manuals and fixes. A palace that is
        left under that name becomes its own only with `take_over`."""
        return cast(wire.TeamChanged, self.call("team_project_add", name=name, members=members,
            take_over=take_over or None))

    def team_project_remove(self, name: str, members: Sequence[str] | None = None) -> wire.TeamChanged:
        """Takes `members` out of a project. With none given, removes the project and sets its palace aside."""
        return cast(wire.TeamChanged, self.call("team_project_remove", name=name, members=members))

    def export(self, path: AnyPath, *, wing: str | None = None, markdown: bool = False) -> wire.Exported:
        """Writes all drawers, or a wing's, to a file of JSON lines or to a new folder of Markdown."""
        return cast(wire.Exported, self.call("export", path=path, wing=wing, markdown=markdown or None))

    def import_(self, path: AnyPath, *, made_by: wire.Maker = "cortexd", include_forgotten: bool = False,
            merge_wings: bool = False) -> wire.Imported:
        """Adds the drawers of an export, or of a MemPalace's folder, that are not here yet. It returns when they are
        fully indexed. Notes that were forgotten here stay out, unless `include_forgotten`. A wing that has the name of
        another project here gets a new one, unless `merge_wings`."""
        return cast(wire.Imported, self.call("import", path=path, made_by=made_by,
            include_forgotten=include_forgotten or None, merge_wings=merge_wings or None))
