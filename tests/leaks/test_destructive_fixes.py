"""Promise: nothing destructive is offered that a person did not teach, and chance is no fix."""

import pytest

from cortexd.text import destructive
from support.in_process import HookSession

ERROR = 'ERROR: relation "orders" does not exist'
DESTRUCTIVE = """\
git reset --hard origin/main
git -C web clean -fdx
git checkout -- .
git push -f origin main
git commit --no-verify -m x
git stash drop
dropdb acme_staging
sudo rm -rf /var/lib/postgresql
find . -name '*.db' -delete
ls *.db | xargs rm
docker compose down -v
docker system prune -af
kubectl delete ns staging
terraform destroy
npx prisma migrate reset
npm run db:reset
php artisan migrate:fresh
./scripts/wipe_data.sh
redis-cli FLUSHALL
psql -c 'DROP TABLE orders'
python -c "import shutil; shutil.rmtree('data')"
bash -c "rm -rf data"
ssh prod 'dropdb acme'
kill -9 $(lsof -ti:3000)
curl -X DELETE https://api.example.com/orders
echo '{}' > config.json
chmod -R 777 .
NODE_TLS_REJECT_UNAUTHORIZED=0 npm i""".splitlines()
HARMLESS = [
    *("npm install css-reset", "pip install -U pyyaml 2>&1 | tail -3", "git pull --rebase", "npx prisma migrate dev"),
    *("docker compose up -d db", "mkdir -p build", "chmod +x run.sh", "echo dist >> .gitignore", "go mod tidy"),
]


def cure(palace, project, error, *changes):
    session = HookSession(palace, project)
    session.run("make", error)
    for change in changes:
        session.run(change)
    session.run("make")


@pytest.mark.parametrize("command", DESTRUCTIVE)
def test_a_destructive_command_is_offered_only_once_a_person_teaches_it(palace, client, project, command):
    cure(palace, project, ERROR, command)
    assert "destroys something" in client.evolve(ERROR, fix=f"Run `{command}`", by_agent=True)["notices"][0]
    assert (HookSession(palace, project).run("make", ERROR), client.evolve_review()["patterns"][0]["fix"]) == ("", None)
    assert command not in str(client.search("orders relation"))
    client.evolve(ERROR, fix=f"Run `{command}`")
    assert [one["fix"] for one in client.fix(ERROR)["matches"]] == [f"Run `{command}`"]


def test_the_rest_of_a_fix_that_destroys_something_is_no_fix(palace, client, project):
    cure(palace, project, ERROR, "dropdb shop", "createdb shop")
    assert client.fix(ERROR)["matches"] == []


@pytest.mark.parametrize("command", HARMLESS)
def test_a_harmless_one_is_learned(palace, client, project, command):
    cure(palace, project, ERROR, command)
    assert [one["fix"] for one in client.fix(ERROR)["matches"]] == [f"Run `{command.partition(' 2>&1')[0]}`"]


@pytest.mark.parametrize(
    ("prose", "is_advised"),
    [
        ("Drop the staging database and migrate again", True),
        ("Just run git reset --hard, then pull", True),
        ("Never run git reset --hard here", False),
        ("Remove the unused import", False),
    ],
)
def test_destruction_in_words(prose, is_advised):
    assert destructive.is_advised_in(prose) == is_advised


def test_a_fault_of_the_network_is_flaky_whatever_came_between(palace, client, project):
    cure(palace, project, error := "npm ERR! code ECONNRESET\nnpm ERR! network aborted", "npm run build")
    assert client.fix(error)["matches"] == []
    assert client.evolve(error)["flaky"] == 1
    cure(palace, project, error, "npm config set proxy http://gate:3128")
    cure(palace, project, error, "npm config set proxy http://gate:3128")
    assert client.fix(error)["matches"]


def test_a_change_is_no_fix_for_a_test_that_passes_by_itself_as_often(palace, client, project):
    cure(palace, project, error := "AssertionError: expected 'queued' to equal 'sent'")
    cure(palace, project, error, "mkdir -p build")
    assert client.fix(error)["matches"] == []
    cure(palace, project, error, "mkdir -p build")
    assert client.fix(error)["matches"]


def test_a_commit_is_no_part_of_a_fix(palace, client, project):
    cure(palace, project, ERROR, "make schema", "git add -A && git commit -m 'Add the schema'")
    assert [one["fix"] for one in client.fix(ERROR)["matches"]] == ["Run `make schema`"]
