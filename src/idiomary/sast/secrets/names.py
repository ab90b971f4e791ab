"""What a name says about the value that it is given."""

import re
from functools import lru_cache

from idiomary.sast.secrets.values import WORDS, Hint

# Words after the secret's own that only say which one it is, or how it is written.
_QUALIFIERS = re.compile(
    r"(?:_(?:\d+|prod|production|dev|staging|test|live|default|old|new|value|str|string|text|plain|raw|bytes"
    r"|hex|b|base|confirm|confirmation))+$"
)
_SURE = re.compile(
    r"(?:password|passwd|passphrase|passcode|pass_phrase|secret"
    r"|(?:api|secret|access|private|signing|encryption|auth|license|subscription|account|consumer)_?key"
    r"|(?:api|access|auth|refresh|bearer|bot|secret|security|private)_?token"
    r"|(?:db|user|admin|root|smtp|mail|ftp|ssh|sql|redis|proxy|login|auth|pg|mq|ldap)_?(?:pass|pwd?)"
    r"|(?:^|_)pwd?)$"
)
_LIKELY = re.compile(
    r"token$|(?:(?:api|access|auth)_?token|(?:^|_)(?:pass|creds?|auth|authorization|credential|(?:app|master|client|aes|hmac)_?key))s?$"
    r"|password|passwd|secret|(?:api|access)_?key"
)
_WEAK = re.compile(r"keys?$|tokens$|(?:app|session)_?id$|(?:^|_)(?:token|key|auth)_")
# These name something about a secret, or switch it on.
_DESCRIPTION = re.compile(
    r"_(?:name|field|type|path|file|dir|url|uri|id|label|header|prefix|pattern|regex|re|chars|alphabet|env"
    r"|var|arn|format|template|algorithm|method|hasher|message|help)s?$|(?:public|cache)_?key|_(?:sha|md|digest)$"
    r"|^(?:is|has|use|no|ask|prompt|show|hide|require)_"
)

# The place of the secret among the arguments of well-known functions.
_POSITIONS = {
    0: "Fernet AES.new AzureKeyCredential hmac.new hmac.digest hashpw checkpw generate_password_hash "
    "SecretKeySpec PBEKeySpec SignedString HMAC256 HMAC512 hmacShaKeyFor",
    1: "login authenticate simple_bind simple_bind_s basic_auth BasicAuth HTTPBasicAuth HTTPDigestAuth "
    "HTTPProxyAuth HttpNtlmAuth PlainCredentials PlainTextAuthProvider OAuthHandler OAuth1 AWS4Auth "
    "auth_password username_pw_set jwt.encode jwt.decode jwt.sign jwt.verify createHmac "
    "PasswordAuthentication UsernamePasswordCredentials BasicAWSCredentials SetBasicAuth setBasicAuth "
    "UserPassword NewStaticCredentials NewStaticCredentialsProvider",
    2: "FTP FTP_TLS create_user create_superuser ClientSecretCredential getConnection MySQLdb.connect "
    "pymysql.connect PlainAuth",
    3: "add_password",
}
ARGUMENTS = {function: place for place, functions in _POSITIONS.items() for function in functions.split()}
_TAKES_SECRET = re.compile(r"(?:[sS]et|[wW]ith|[cC]heck|[vV]erify|make|[hH]ash)_?[A-Za-z]")
_PLAIN = re.compile(
    r"(?i:password|passphrase|(?:client)?secret|(?:api|secret|access)key|(?:access|auth)token)"
)

# Every name and function above holds one of these.
STEMS = (
    "pass", "pwd", "_pw", " pw ", "(pw=", " pw=", "secret", "token", "key", "auth", "creds", "appid",
    "app_id", "onid", "credential",
    "login", "bind", "FTP", "Fernet", "AES.", "hmac", "jwt", "signedS", "hpw", "kpw", "e_us", "e_su", "getC",
    "sqldb", "pymy",
)  # fmt: skip


@lru_cache(maxsize=4096)
def hint_of(name: str) -> Hint:
    words = _QUALIFIERS.sub("", "_".join(WORDS.findall(name)).lower())
    if _DESCRIPTION.search(words):
        return Hint.NONE
    for pattern, hint in (_SURE, Hint.SURE), (_LIKELY, Hint.LIKELY), (_WEAK, Hint.WEAK):
        if pattern.search(words):
            return hint
    return Hint.NONE


def takes_secret(function: str) -> bool:
    """Whether a function is one like `set_password`, and unlike `get_password`."""
    return bool(_TAKES_SECRET.match(function)) and hint_of(function) >= Hint.LIKELY


def is_plain(method: str) -> bool:
    """Whether a method is named by a secret alone, as a builder's `password` is."""
    return bool(_PLAIN.fullmatch(method))
