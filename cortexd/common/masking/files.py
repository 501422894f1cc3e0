"""Files that exist to hold credentials, known by their paths."""

from cortexd.common.lazy_regex import regex

_NAMES = (
    r"\.env(?:[._-].+)?|.+\.env|\.envrc|\.flaskenv|\.dev\.vars|\.secrets?|.+\.secrets?",
    r"id_(?:rsa|dsa|ecdsa|ed25519)(?:_\w+)?|ssh_host_\w+_key|.+\.(?:key|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab|ovpn)",
    r"[._]netrc|\.(?:pgpass|npmrc|pypirc|git-credentials|htpasswd|s3cfg|boto|dockercfg|my\.cnf|mylogin\.cnf|authinfo)",
    r"pgpass\.conf|\.vault[-_](?:token|pass\w*)(?:\.txt)?|\.?terraform\.?rc|credentials\.tfrc\.json|rclone\.conf|kubeconfig",
    r"\.\w+[_-]history|\.histfile|\.rhistory|fish_history|consolehost_history\.txt",
    r".+\.tfstate(?:\.[\w.]+)?|.+\.tfvars(?:\.json)?|.+\.kubeconfig|.+\.publishsettings|wp-config\.php",
    r"\.?(?:credentials|secrets?)(?:\.\w+)?\.(?:json|ya?ml|toml|ini|properties|csv|xml|txt)|\.?credentials",
    r"client_secrets?[\w.-]*\.json|(?:.+[_-])?service[_-]?account(?:[_-]key)?\.json|.+-firebase-adminsdk-.+\.json",
    r"application_default_credentials\.json|oauth_creds\.json|.+_accesskeys\.csv|cookies\.txt",
    r"\.docker/config\.json|\.m2/settings(?:-security)?\.xml|\.gradle/gradle\.properties|\.kube/config|gh/hosts\.yml",
    r"(?:\.?composer|\.codex|opencode|containers)/auth\.json|\.bundle/config|etc/g?shadow",
)
_CREDENTIALS = regex(rf"(?:^|/)(?:{'|'.join(_NAMES).replace('.+', '[^/]+')})$")
_TEMPLATE = regex(r"[./_-](?:example|sample|template|dist|tmpl)\b[^/]*$")
_COPY = regex(r"(?:\.(?:bak|backup|old|orig|save)|~)$")


def holds_credentials(path: str) -> bool:
    """Whether a file is secret as a whole. A template for one, such as .env.example, is not."""
    tail = "/".join(["", *path.lower().replace("\\", "/").split("/")[-2:]])[-300:]
    return bool(_CREDENTIALS.search(_COPY.sub("", tail))) and not _TEMPLATE.search(tail)
