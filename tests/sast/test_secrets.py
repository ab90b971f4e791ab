"""Secrets are masked, and other text is not. Every secret here is made up, and put together at run time."""

import ast
import random
import warnings

import pytest

from idiomary.sast.secrets import mask
from idiomary.sast.secrets.names import ARGUMENTS

PASSWORD = "maple" + "Tree9"
RANDOM = "q7Zp2Lx9" + "Vb4Nc8Rt" + "1Ks6Wd3H" + "y5Fg0JmAe2Uo"
PRIVATE = "PRIVATE " + "KEY-----"

# In each of these, § stands for the secret.
BOUND = [
    'password = "§"',
    "self.db_pass = '§'",
    'PASSWORD: Final[str] = "§"',
    'connect(host="h", passwd="§", db="d")',
    'def connect(host, password: str | None = "§"): pass',
    'settings = {"user": "u", "clientSecret": "§"}',
    'os.environ["HF_TOKEN"] = "§"',
    'os.getenv("DB_PASSWORD", "§")',
    'os.environ.setdefault(\n    "API_KEY",\n    "§",\n)',
    'password = os.getenv("P", "§")',
    'password = os.environ.get("P") or "§"',
    'x = os.environ.get("DB_PASSWORD") or "§"',
    'secret = config("S", default="§")',
    'parser.add_argument("--password", type=str, default="§")',
    'password = "§" if mode == "development" else None',
    'api_key = SecretStr("§")',
    'if password == "§": pass',
    'if "§" != user.password: pass',
    'if form["password"] in ("§",): pass',
    'user, password = "admin", "§"',
    'password, user = "§", "admin"',
    'get(url, auth=("admin", "§"))',
    'headers = {"Authorization": "Bearer §"}',
    'smtp.login(names[0], "§")',
    'HTTPBasicAuth("admin", "§")',
    'jwt.encode({"a": 1, "b": 2}, "§", algorithm="HS256")',
    'user.set_password("§")',
    'API_KEYS = [\n    "§",  # the first\n    "§",\n]',
    'SECRET_KEY = b"§"',
    'SECRET_KEY = (\n    "§"\n    "§"\n)',
    'password = """§"""',
    'password = f"§{suffix}"',
    "x = f\"{connect(password='§')}\"",
    '# password = "§"',
    "# the password: §",
    '""">>> connect(password="§")"""',
    'body = "{\\"password\\": \\"§\\"}"',
    'connect("postgresql://admin:§@db/prod")',
    'connect(f"redis://:§@{host}:6379")',
    'connect(f"mysql://{user}:§@{host}")',
    'connect("host=h password=§ user=u")',
    'connect(f"Server={host};Pwd=§;Uid=u")',
    'get("https://example.invalid/?api_key=§&page=2")',
    'run("mysql --password §")',
    'run(["mysql", "--password", "§"])',
    "execute(\"CREATE USER u WITH PASSWORD '§'\")",
    "execute(\"CREATE USER u IDENTIFIED BY '§'\")",
    'read.option("password", "§")',
    'run("sshpass -p § scp a b:")',
    'run("curl -s -u admin:§ https://example.invalid")',
    'XML = "<password>§</password>"',
    'CONFIG = """\n  password: §\n"""',
    'é = "ü"; password = "§"',
]
HARMLESS = [
    'Tokenizer(pad_token="<pad>", eos_token="</s>", cls_token="[CLS]", start_token="start")',
    'sorted(rows, key="name")',
    'key = "backbone.layer1.0.conv1.weight"',
    'password_field = "password"',
    'token_type = "bearer"',
    'password = os.environ["DB_PASSWORD"]',
    'password = config.get("database", "password")',
    'API_KEY = "OPENAI_API_KEY"',
    'password = getpass("Password: ")',
    'a = input("password: ") + input("again1234: ")',
    'query = "password=\'" + password + "\'"',
    'url = f"postgresql://{user}:{password}@{host}"',
    'url = "postgresql://%s:%s@%s" % parts',
    'url = "https://example.invalid:8080/@me"',
    'headers = {"Authorization": f"Bearer {token}"}',
    'headers = {"Authorization": "Bearer " + token}',
    'connect(password="", api_key="your-api-key", secret="${SECRET}", token=token123456)',
    'fields = ("username", "password", "email")',
    'fields = ("password1", "password2")',
    'errors = {"bad_password": "Enter it again."}',
    'private_key = "/etc/ssl/server.key"',
    'style = "sk-toggleable__label-arrow"',
    'dependencies = [("auth", "0001_initial")]',
    'TOP_SECRET = "top-secret"',
    'keys = ["H5A.open_by_name", "cnLineDashSegLenF"]',
    'tokens = {"root": [("/[*]", Comment, "comment2")]}',
    'url = "git+ssh://git@example.invalid:team/repo.git@main"',
    'host, password = split(url)\nassert host, "missing"',
    'SERVER_AUTH = "1.3.6.1.5.5.7.3.1"',
    f'digest = "{RANDOM}"',
    f'is_key = text.startswith("-----BEGIN {PRIVATE}") or fail("no key")',
    '"""\npassword : str\n    The password.\n"""',
]


@pytest.mark.parametrize("code", BOUND)
@pytest.mark.parametrize("secret", [PASSWORD, RANDOM], ids=["chosen", "generated"])
def test_a_bound_secret_is_masked_and_nothing_else(code, secret):
    assert mask(code.replace("§", secret)) == code.replace("§", "REDACTED")


@pytest.mark.parametrize("code", HARMLESS)
def test_other_text_is_kept(code):
    assert mask(code) == code


@pytest.mark.parametrize(
    "token",
    [
        "AKIA" + RANDOM[:16].upper(),
        *(prefix + RANDOM for prefix in ("ghp_", "glpat-", "xoxb-1-", "sk-proj-", "sk_live_", "AIza", "hf_")),
        ".".join(["eyJ" + RANDOM, RANDOM * 200, RANDOM]),
    ],
    ids=lambda token: token[:4],
)
@pytest.mark.parametrize("code", ['f("§")', "# use §", 'f("a\\n§ b")'])
def test_a_known_token_needs_no_name(code, token):
    assert mask(code.replace("§", token)) == code.replace("§", "REDACTED")


def test_a_common_name_masks_only_a_random_value():
    assert mask(f'f(key="{RANDOM}"), f(key="{PASSWORD}")') == f'f(key="REDACTED"), f(key="{PASSWORD}")'


def test_a_password_with_signs_is_masked_whole():
    assert mask('f("amqp://u:' + 'a@b#c/d@host/x")') == 'f("amqp://u:REDACTED@host/x")'
    assert mask('password = "' + 'a\\"b c\\\nd\\\\"\nx = 1') == 'password = "REDACTED\\\n"\nx = 1'


@pytest.mark.parametrize(("quote", "joint"), [('"""', "\n"), ('"', "\\n"), ('"', '\\n"\n    "')])
def test_a_private_key_is_masked(quote, joint):
    def code(*body):
        return (
            f"f({quote}"
            + joint.join([f"-----BEGIN RSA {PRIVATE}", *body, f"-----END RSA {PRIVATE}"])
            + f"{quote})"
        )

    assert mask(code(RANDOM * 2, RANDOM * 2, "Zm9v==")) == code(*["REDACTED"] * 3)


def parses(code):
    try:
        with warnings.catch_warnings(action="ignore"):
            return bool(ast.parse(code))
    except SyntaxError:
        return False


def test_masking_keeps_syntax_and_lines_and_is_idempotent():
    chance, checked = random.Random(0), 0
    noise = [*"\"'\\{}#\n ,()=", '"""', "\\\n", "{{", "}}", "\\N{DASH}", "password=", "\r\n"]
    for _ in range(6000):
        code = "\n".join(chance.sample(BOUND + HARMLESS, 2)).replace("§", chance.choice(noise).join("§§"), 1)
        cut = chance.randrange(len(code))
        code = (code[:cut] + chance.choice(noise) + code[cut:]).replace("§", PASSWORD)
        masked = mask(code)
        assert masked.count("\n") == code.count("\n")
        assert mask(masked) == masked
        if masked != code and parses(code):
            checked += 1
            assert parses(masked), code
    assert checked > 500


@pytest.mark.parametrize(("function", "place"), ARGUMENTS.items())
def test_each_known_function_has_its_argument_masked(function, place):
    start = f"{function}(" + '"other", ' * place
    assert mask(f'{start}"{PASSWORD}")') == f'{start}"REDACTED")'
