"""A team's daemon on a real port, and users who have joined it. The benchmarks use it too."""

import json
import ssl
from http.client import HTTPConnection, HTTPSConnection

import trustme

from cortexd.client import team_membership
from cortexd.common.paths import PalacePaths
from support.chroma_server import free_port
from support.harness import Cortex


class Host(Cortex):
    """Its `client` is the owner's, on the socket."""

    def __init__(self, folder, *, tls=False, config="", **environment):
        super().__init__(folder / "server", **environment)
        self.folder, self.port, self.authority = folder, free_port(), None
        self.url = f"http{'s' * tls}://127.0.0.1:{self.port}"
        self.tokens, settings = {}, f"team:\n  listen: 127.0.0.1:{self.port}\n"
        if tls:
            self.authority, self.certificate = folder / "ca.pem", folder / "server.pem"
            self.issue_certificate()
            settings += f"  certificate: {self.certificate}\n"
        self.configure(settings + config)

    def issue_certificate(self):
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.authority)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(self.certificate)

    def add(self, name, *projects, admin=False):
        """A new user, on a machine of their own."""
        self.tokens[name] = self.client.team_user_add(name, admin=admin)["token"]
        for project in projects:
            self.client.team_project_add(project, [name])
        machine = Cortex(self.folder / f"machine-{name}")
        team_membership.join(
            PalacePaths(machine.home), self.url, self.tokens[name], self.authority and str(self.authority)
        )
        return machine

    def http(self, verb, route, body=None, **headers):
        """The status and the body of one request, as any other program would send it."""
        if self.authority:
            context = ssl.create_default_context(cafile=self.authority)
            connection = HTTPSConnection("127.0.0.1", self.port, context=context)
        else:
            connection = HTTPConnection("127.0.0.1", self.port)
        connection.request(verb, route, body, {name.replace("_", "-"): value for name, value in headers.items()})
        response = connection.getresponse()
        answer = response.status, response.read()
        connection.close()
        return answer

    def rpc(self, user, method, params):
        request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        status, body = self.http("POST", "/rpc", request, Authorization=f"Bearer {self.tokens[user]}")
        assert status == 200, body
        return json.loads(body)
